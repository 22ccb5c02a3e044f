#pragma once

#include <juc/detail/base/Api.hpp>
#include <juc/detail/base/Platform.hpp>
#include <juc/detail/base/PoolAllocated.hpp>
#include <juc/detail/base/ScopeGuard.hpp>

#include <concepts>
#include <cstdint>
#include <utility>

namespace juc::detail {

struct Query;
class FutureCore;

extern JUC_API JUC_THREAD_WORD std::uint64_t nextNodeId;

/// The one allocation behind a task: the user's callable and, for a future, the state and the result.
///
/// *Owners* (Runnable handles) keep the callable alive. *Observers* (future handles) keep only the node, and all
/// the owners together count as one observer. The last handle of a kind is dropped without an atomic write,
/// since nobody may copy a handle that is being destroyed.
class JUC_API Node : public PoolAllocated {
public:
    Node(const Node&) = delete;
    Node& operator=(const Node&) = delete;

    void addOwner() noexcept { owners_.fetch_add(1, std::memory_order_relaxed); }
    void addObserver() noexcept { addObservers(1); }

    /// Whether the caller's handle, of either kind and within no other thread's reach, is the only one. Owners are
    /// read first, since an owner can make an observer and go, but an observer cannot make an owner. The loads
    /// acquire whatever was done through the handles that have gone.
    bool isUnshared() const noexcept {
        return owners_.load(std::memory_order_acquire) == 1 && observers_.load(std::memory_order_acquire) == 1;
    }

    void dropOwner() noexcept {
        if (dropsLastOwner()) retireInTrampoline();
    }

    void dropObserver() noexcept {
        if (dropIsLast(observers_)) deleteInTrampoline();
    }

    /// Never repeats, as an address can.
    std::uint64_t id() const noexcept { return id_.load(std::memory_order_relaxed) & ~CONTINUATION; }

    /// Whether a pool must accept the task regardless of its capacity and policy. See Continuation.
    bool isContinuation() const noexcept { return (id_.load(std::memory_order_relaxed) & CONTINUATION) != 0; }
    void markAsContinuation() noexcept { id_.store(id() | CONTINUATION, std::memory_order_relaxed); }

    /// What equal handles have in common.
    virtual const void* identity() const noexcept { return this; }

    /// The user's object, if it is of the type that `query` asks for.
    virtual void* find(const Query& /*query*/) noexcept { return nullptr; }

    virtual FutureCore* future() noexcept { return nullptr; }

    /// Says that the task will never run, so that nobody waits for it.
    virtual void abandon() noexcept {}

protected:
    /// Starts with one owner.
    explicit Node(std::uint32_t observers = 1) noexcept : observers_(observers), id_(newId()) {}
    virtual ~Node() = default;

    void addObservers(std::uint32_t count) noexcept { observers_.fetch_add(count, std::memory_order_relaxed); }

    void dropObservers(std::uint32_t count) noexcept {
        if (observers_.fetch_sub(count, std::memory_order_acq_rel) == count) delete this;
    }

    /// For a caller that has an owner: whether it is the only one.
    bool hasOneOwner() const noexcept { return owners_.load(std::memory_order_acquire) == 1; }

    /// Drops an owner, and returns whether it was the last. If so, the caller has to retire the node.
    bool dropsLastOwner() noexcept { return dropIsLast(owners_); }

    /// The last owner has gone.
    virtual void retire() noexcept { delete this; }

private:
    static constexpr std::uint64_t idsInBlock = 1 << 20;
    static constexpr std::uint64_t CONTINUATION = std::uint64_t{1} << 63;  // a flag in `id_`

    static bool dropIsLast(Atomic<std::uint32_t>& count) noexcept {
        if (count.load(std::memory_order_acquire) == 1) [[likely]]
            return true;
        return count.fetch_sub(1, std::memory_order_acq_rel) == 1;
    }

    static std::uint64_t newId() noexcept {
        if (nextNodeId % idsInBlock == 0) [[unlikely]]
            nextNodeId = reserveIds();
        return nextNodeId++;
    }

    static std::uint64_t reserveIds() noexcept;

    // A callable or a result may hold the last handle of another node, and so on without limit.
    void retireInTrampoline() noexcept;
    void deleteInTrampoline() noexcept;

    Atomic<std::uint32_t> owners_{1};
    Atomic<std::uint32_t> observers_;
    Atomic<std::uint64_t> id_;
};

template <class Signature>
class Invocable;

template <class Result, class... Args>
class JUC_API Invocable<Result(Args...)> : public Node {
public:
    virtual Result invoke(Args... args) = 0;

    /// Also drops the caller's owner, which no other thread can reach. So a worker makes one call for a task.
    virtual Result invokeAndDrop(Args... args) {
        const ScopeGuard drop([this] { dropOwner(); });
        return invoke(std::forward<Args>(args)...);
    }

protected:
    using Node::Node;
};

/// A counted pointer to a node.
template <class N, auto Add, auto Drop>
class NodeRef {
public:
    NodeRef() = default;
    NodeRef(const NodeRef& other) noexcept : NodeRef(share(other.node_)) {}
    NodeRef(NodeRef&& other) noexcept : node_(other.release()) {}

    template <std::derived_from<N> Derived>
    NodeRef(NodeRef<Derived, Add, Drop> other) noexcept : node_(other.release()) {}

    NodeRef& operator=(NodeRef other) noexcept {
        std::swap(node_, other.node_);
        return *this;
    }

    ~NodeRef() {
        if (node_ != nullptr) (node_->*Drop)();
    }

    /// Takes over a count that has already been added.
    static NodeRef adopt(N* node) noexcept {
        NodeRef reference;
        reference.node_ = node;
        return reference;
    }

    static NodeRef share(N* node) noexcept {
        if (node != nullptr) (node->*Add)();
        return adopt(node);
    }

    /// Has no null check, which would make GCC warn about the uses of the result.
    static NodeRef share(N& node) noexcept {
        (node.*Add)();
        return adopt(&node);
    }

    N* release() noexcept { return std::exchange(node_, nullptr); }
    N* get() const noexcept { return node_; }
    N* operator->() const noexcept { return node_; }
    N& operator*() const noexcept { return *node_; }
    explicit operator bool() const noexcept { return node_ != nullptr; }

private:
    N* node_ = nullptr;
};

template <class N>
using Owner = NodeRef<N, &Node::addOwner, &Node::dropOwner>;

template <class N>
using Observer = NodeRef<N, &Node::addObserver, &Node::dropObserver>;

/// Lets juc's own code get at the node behind a handle.
struct Access {
    template <class Handle>
    static auto& node(Handle& handle) noexcept {
        return handle.node_;
    }

    template <class Queue, class Predicate>
    static auto extractFirst(Queue& queue, Predicate matches) {
        return queue.extractFirst(matches);
    }

    template <class Handle, class... Args>
    static Handle make(Args&&... args) {
        return Handle(std::forward<Args>(args)...);
    }

    template <class Object>
    static void adopt(Object& object) noexcept {
        object.adoptByMake();
    }

    template <class Object>
    static void dispose(Object* object) noexcept {
        object->dispose();
    }
};

}  // namespace juc::detail
