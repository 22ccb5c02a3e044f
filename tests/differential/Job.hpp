#pragma once

#include <juc/Future.hpp>
#include <juc/Semaphore.hpp>
#include <juc/Thread.hpp>

#include "Trace.hpp"

#include <atomic>

namespace differential {

/// A task that stays at a gate until the script releases it. Its twin is java/Job.java.
class Job {
public:
    /// A `stubborn` job goes on waiting when it is interrupted.
    Job(int id, int priority, bool stubborn) : id(id), priority(priority), stubborn_(stubborn) {}

    /// The body of a Callable.
    int compute() {
        ++runs_;
        // On the script's own thread, nobody could open the gate.
        if (juc::Thread::currentThread() == script_) {
            ranOnCaller_ = true;
            return id;
        }
        awaitRelease();
        if (fails_) throw Boom(id);
        return id;
    }

    /// The body of a Runnable, which in Java cannot throw InterruptedException.
    void run() {
        try {
            compute();
        } catch (const juc::InterruptedException&) {
            juc::Thread::currentThread().interrupt();
        }
    }

    void release(bool fails) {
        fails_ = fails;
        gate_.release();
    }

    bool isAtGate() const { return atGate_; }

    std::string describeException() const {
        return "runs:" + text(runs_.load()) + (atGate_ ? ",atGate" : "") + (ranOnCaller_ ? ",onCaller" : "") +
               (interrupts_ > 0 ? ",interrupts:" + text(interrupts_.load()) : "");
    }

    const int id;
    const int priority;

private:
    void awaitRelease() {
        bool interrupted = false;
        for (atGate_ = true; atGate_;) {
            try {
                gate_.acquire();
                atGate_ = false;
            } catch (const juc::InterruptedException&) {
                ++interrupts_;
                interrupted = true;
                atGate_ = stubborn_;
                if (!stubborn_) throw;
            }
        }
        // The pool has to keep this from the next task.
        if (interrupted) juc::Thread::currentThread().interrupt();
    }

    const bool stubborn_;
    const juc::Thread script_ = juc::Thread::currentThread();
    juc::Semaphore gate_{0};
    std::atomic<int> runs_ = 0;
    std::atomic<int> interrupts_ = 0;
    std::atomic<bool> atGate_ = false;
    std::atomic<bool> ranOnCaller_ = false;
    std::atomic<bool> fails_ = false;
};

}  // namespace differential
