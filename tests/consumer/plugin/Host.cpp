// Usage: host SCENARIO PLUGIN. A program that does not link juc itself, and loads a plug-in that does.

#include <dlfcn.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <thread>

namespace {

const char* pluginPath = nullptr;
void* plugin = nullptr;

void require(bool condition, const char* message) {
    if (condition) return;
    std::fprintf(stderr, "%s\n", message);
    std::_Exit(1);
}

void loadPlugin() {
    plugin = dlopen(pluginPath, RTLD_NOW);
    if (plugin == nullptr) require(false, dlerror());
}

template <class... Arguments>
void callPlugin(const char* name, Arguments... arguments) {
    require(reinterpret_cast<bool (*)(Arguments...)>(dlsym(plugin, name))(arguments...), name);
}

void testTaskOutlivesDlclose() {
    std::atomic<bool> isClosed = false;
    std::atomic<bool> hasFinished = false;
    std::thread([&] {
        loadPlugin();
        callPlugin("startTask", &isClosed, &hasFinished);
        dlclose(plugin);
    }).join();
    isClosed = true;
    while (!hasFinished) std::this_thread::yield();
}

void testEarlierForkHandlerUsesPlugin() {
    pthread_atfork(nullptr, nullptr, [] { alarm(30), callPlugin("usePools"); });
    loadPlugin();
    const pid_t child = fork();
    if (child == 0) callPlugin("usePools"), std::exit(0);
    int status = 1;
    waitpid(child, &status, 0);
    require(status == 0, "the child failed");
}

void testThreadExitsAfterDlclose() {
    for (int round = 0; round < 3; ++round)
        std::thread([] { loadPlugin(), callPlugin("usePool"), dlclose(plugin); }).join();
}

void testDlcloseUnloads() {
    testThreadExitsAfterDlclose();
    require(dlopen(pluginPath, RTLD_NOW | RTLD_NOLOAD) == nullptr, "the plug-in is still loaded");
}

void testNoPthreadKeyIsLeft() {
    for (pthread_key_t key{}; pthread_key_create(&key, nullptr) == 0;) continue;
    loadPlugin();
    callPlugin("runWithoutPthreadKey");
}

}  // namespace

int main(int count, char** arguments) {
    const std::map<std::string, void (*)()> scenarios{
        {"task_outlives_dlclose", testTaskOutlivesDlclose},
        {"earlier_fork_handler_uses_plugin", testEarlierForkHandlerUsesPlugin},
        {"thread_exits_after_dlclose", testThreadExitsAfterDlclose},
        {"dlclose_unloads", testDlcloseUnloads},
        {"no_pthread_key_is_left", testNoPthreadKeyIsLeft}};
    require(count == 3 && scenarios.contains(arguments[1]), "usage: host SCENARIO PLUGIN");
    alarm(30);
    pluginPath = arguments[2];
    scenarios.at(arguments[1])();
}
