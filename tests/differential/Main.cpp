// Reads scripts on standard input, and prints one line of trace for each line of them.

#include <juc/Thread.hpp>

#include "Interpreter.hpp"
#include "Trace.hpp"

#include <algorithm>
#include <iostream>
#include <iterator>
#include <mutex>
#include <sstream>

namespace {

using namespace differential;

/// Collects the exceptions that nobody caught.
class Uncaught {
public:
    void uncaughtException(const juc::Thread& /*thread*/, const std::exception_ptr& error) {
        const std::lock_guard guard(mutex_);
        chains_.push_back(chain(error));
    }

    std::vector<std::string> takeSorted() {
        const std::lock_guard guard(mutex_);
        std::ranges::sort(chains_);
        return std::exchange(chains_, {});
    }

private:
    std::mutex mutex_;
    std::vector<std::string> chains_;
};

}  // namespace

int main() {
    const auto uncaught = std::make_shared<Uncaught>();
    juc::Thread::setDefaultUncaughtExceptionHandler(uncaught);
    std::unique_ptr<Interpreter> interpreter;
    for (std::string line; std::getline(std::cin, line);) {
        std::istringstream words(line);
        const Step step{{std::istream_iterator<std::string>(words), {}}};
        std::string result = "ok";
        if (interpreter) {
            result = outcome([&] { return interpreter->perform(step); });
        } else {
            interpreter = step.verb() == "graph" ? interpretGraph() : interpretPool(step);
        }
        std::cout << "result=" << result << interpreter->observe() << field("uncaught", uncaught->takeSorted())
                  << '\n'
                  << std::flush;
        if (step.verb() == "end") interpreter.reset();
    }
}
