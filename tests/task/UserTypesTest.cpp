#include "support/Support.hpp"

#include <any>
#include <deque>
#include <map>
#include <stack>
#include <variant>

// Users' types as results, items and tasks.
BOOST_AUTO_TEST_SUITE(UserTypesTest)

using Pointer = std::unique_ptr<int>;
using Pointers = std::vector<Pointer>;

/// Declares a `value_type` that it does not store.
template <class T>
class Tagged {
public:
    using value_type = T;

    explicit Tagged(std::string text) : text_(std::move(text)) {}
    const std::string& getText() const { return text_; }

private:
    std::string text_;
};

struct Incomplete;

struct Tree : std::map<std::string, Tree> {};

struct JsonValue {
    using value_type = std::pair<const std::string, JsonValue>;

    JsonValue() : members(1) {}
    auto begin() const { return members.begin(); }

    std::vector<std::string> members;
};

template <class Payload>
struct Message {
    const std::string topic;
    std::any context;
    std::optional<std::string> note;
    std::function<void()> callback;
    Pointers& arena;
    std::array<int, 2> range;
    Payload payload;
    std::vector<Message> replies;
};

struct Batch {
    std::string name;
    Pointers items;
};

template <class... Types>
constexpr bool areAllCopyable = (juc::detail::Copyable<Types> && ...);

template <class... Types>
constexpr bool isNoneCopyable = (!juc::detail::Copyable<Types> && ...);

static_assert(
    areAllCopyable<Tagged<void>, Tagged<Pointer>, Tagged<Incomplete>, Tagged<juc::Task>, Tree, JsonValue>);
static_assert(areAllCopyable<Message<std::string>, Message<Tree>, std::any, std::tuple<std::string, Pointers&>>);
static_assert(isNoneCopyable<Message<std::variant<int, Pointers>>, Message<std::tuple<Pointers>>>);
static_assert(isNoneCopyable<Batch, Message<Pointers>, Message<Batch>, Message<std::optional<Batch>>>);
static_assert(isNoneCopyable<std::stack<Pointer>, std::array<Pointers, 2>, std::map<int, Batch>,
                             std::variant<int, Batch>, std::optional<Pointers>>);

template <class T>
void checkReadLeavesResult(T value, auto isIntact) {
    const auto cached = juc::CompletableFuture<>::completedFuture(std::move(value));
    BOOST_CHECK(isIntact(juc::CompletableFuture<T>(cached).join()));
    BOOST_CHECK(isIntact(cached.join()));
}

BOOST_AUTO_TEST_CASE(reading_a_temporary_handle_leaves_a_copyable_result) {
    checkReadLeavesResult(Tagged<Pointer>("text"), [](const auto& result) { return result.getText() == "text"; });
    checkReadLeavesResult(Tree{{{"leaf", Tree()}}}, [](const Tree& result) { return result.contains("leaf"); });
}

Batch makeBatch() {
    Batch batch{"batch", {}};
    batch.items.push_back(std::make_unique<int>(7));
    return batch;
}

BOOST_AUTO_TEST_CASE(an_aggregate_with_a_vector_of_move_only_items_is_a_result_and_an_item) {
    const auto pool = juc::Executors::newFixedThreadPool(1);
    BOOST_TEST(*pool->submit(makeBatch).get().items.at(0) == 7);
    BOOST_TEST(*juc::CompletableFuture<>::supplyAsync(makeBatch, pool).join().items.at(0) == 7);
    juc::LinkedBlockingQueue<Batch> queue;
    queue.put(makeBatch());
    BOOST_TEST(*queue.take().items.at(0) == 7);
}

BOOST_AUTO_TEST_CASE(a_move_only_item_whose_move_can_throw_can_be_drained_and_extracted) {
    using Item = std::deque<Pointer>;
    juc::LinkedBlockingDeque<Item> queue;
    for (const std::size_t size : {1U, 2U, 3U}) queue.put(Item(size));
    std::vector<Item> items = queue.extractIf([](const Item& item) { return item.size() == 2; }, 1);
    BOOST_TEST(queue.drainTo(items) == 2);
    BOOST_CHECK(items.size() == 3 && items[0].size() == 2 && items[1].size() == 1 && items[2].size() == 3);
}

BOOST_AUTO_TEST_CASE(a_type_that_converts_from_anything_is_a_result_and_an_item) {
    checkReadLeavesResult(std::any(7), [](const std::any& result) { return std::any_cast<int>(result) == 7; });
    juc::LinkedBlockingDeque<std::any> queue;
    queue.addAll({std::any(1), std::any(2)});
    BOOST_CHECK(std::any_cast<int>(queue.element()) == 1 && std::any_cast<int>(queue.take()) == 1);
    BOOST_CHECK(std::any_cast<int>(queue.remove()) == 2 && !queue.poll());
}

// These have the names of juc's internal helpers, and accept the same arguments.
namespace application {

template <class T>
bool isNull(const T& /*value*/) {
    return true;
}

template <class T>
void objectOf(T&) = delete;
template <class T>
void identityOf(const T&, const void*) = delete;
template <class T>
void requireNonNull(T&&, const char*) = delete;
template <class T, class Item>
void forwardItem(Item&) = delete;
template <class T, class F>
void newTask(F&&) = delete;

struct Job {
    void run() const {}
    int call() const { return rank; }
    bool operator<(const Job& other) const { return rank < other.rank; }
    int rank = 0;
};

bool callIsNull(const juc::Runnable& task) {
    return isNull(task);
}

}  // namespace application

BOOST_AUTO_TEST_CASE(functions_in_a_users_namespace_do_not_collide_with_internal_ones) {
    using application::Job;
    const auto pool = juc::Executors::newFixedThreadPool(1);
    pool->execute(std::make_shared<Job>());
    BOOST_TEST(pool->submit(Job{42}).get() == 42);
    juc::PriorityBlockingQueue<std::shared_ptr<Job>> queue(std::vector{std::make_shared<Job>(Job{1})});
    BOOST_TEST(queue.take()->rank == 1);
    BOOST_CHECK(application::callIsNull(Job()));
}

BOOST_AUTO_TEST_SUITE_END()
