#pragma once

#include <memory>
#include <string>
#include <vector>

namespace differential {

/// One line of a script: a verb and its arguments.
struct Step {
    std::vector<std::string> words;

    const std::string& verb() const { return word(0); }
    const std::string& word(std::size_t index) const { return words.at(index); }
    int number(std::size_t index) const { return std::stoi(word(index)); }
    bool flag(std::size_t index) const { return word(index) == "true"; }

    /// The one of `candidates`, which must not be empty, that the last argument stands for.
    template <class T>
    const T& choose(const std::vector<T>& candidates) const {
        return candidates[std::stoul(words.back()) % candidates.size()];
    }
};

/// Runs one script. Each has a twin in java/, which must print the same.
class Interpreter {
public:
    virtual ~Interpreter() = default;

    /// Makes the step's call, and gives its result.
    virtual std::string perform(const Step& step) = 0;

    /// Lets the step's effects end, and gives all that can then be seen, as " name=value" pairs.
    virtual std::string observe() = 0;
};

/// These take the first line of the script.
std::unique_ptr<Interpreter> interpretPool(const Step& header);
std::unique_ptr<Interpreter> interpretGraph();

}  // namespace differential
