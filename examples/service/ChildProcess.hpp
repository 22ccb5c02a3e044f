#pragma once

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <optional>
#include <string>
#include <system_error>
#include <vector>

// A program whose standard output is read line by line. Boost.Process has no one API from 1.74 to now.
class ChildProcess {
public:
    explicit ChildProcess(std::vector<std::string> command) {
        std::vector<char*> arguments;
        arguments.reserve(command.size() + 1);
        for (std::string& word : command) arguments.push_back(word.data());
        arguments.push_back(nullptr);

        std::array<int, 2> ends{};
        if (pipe2(ends.data(), O_CLOEXEC) != 0) throw std::system_error(errno, std::generic_category(), "pipe2");
        posix_spawn_file_actions_t actions;
        posix_spawn_file_actions_init(&actions);
        posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
        const int error = posix_spawn(&id_, arguments[0], &actions, nullptr, arguments.data(), environ);
        posix_spawn_file_actions_destroy(&actions);
        close(ends[1]);
        output_ = ends[0];
        if (error != 0) {
            close(output_);
            throw std::system_error(error, std::generic_category(), "cannot start " + command[0]);
        }
    }

    ChildProcess(const ChildProcess&) = delete;
    ChildProcess& operator=(const ChildProcess&) = delete;

    ~ChildProcess() {
        signal(SIGKILL);
        wait();
        close(output_);
    }

    // Nothing once the output has ended.
    std::optional<std::string> readLine() const {
        std::string line;
        for (char next = 0; read(output_, &next, 1) == 1; line += next) {
            if (next == '\n') return line;
        }
        return std::nullopt;
    }

    void signal(int number) const {
        if (!status_) kill(id_, number);
    }

    // The status that waitpid gives, which is 0 after a clean exit.
    int wait() {
        if (!status_) waitpid(id_, &status_.emplace(-1), 0);
        return *status_;
    }

private:
    pid_t id_ = 0;
    int output_ = -1;
    std::optional<int> status_;
};
