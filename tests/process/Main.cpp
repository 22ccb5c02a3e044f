#include "Cases.hpp"

int main(int count, char** arguments) {
    if (count == 2 && cases().contains(arguments[1])) return cases().at(arguments[1])();
    say("Give the name of one case:");
    for (const auto& [name, body] : cases()) say("  " + name);
    return 2;
}
