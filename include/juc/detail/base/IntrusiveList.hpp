#pragma once

#include <cstddef>

namespace juc::detail {

/// The links that let an object be in one IntrusiveList.
class Linked {
public:
    Linked() = default;
    Linked(const Linked&) = delete;
    Linked& operator=(const Linked&) = delete;

    bool isLinked() const noexcept { return next_ != nullptr; }

protected:
    ~Linked() = default;

private:
    template <class Item>
    friend class IntrusiveList;

    Linked* previous_ = nullptr;
    Linked* next_ = nullptr;
};

/// An intrusive ring that is one pointer wide. Boost.Intrusive would bring Boost into the public headers.
template <class Item>
class IntrusiveList {
public:
    bool isEmpty() const noexcept { return first_ == nullptr; }
    Item* front() const noexcept { return static_cast<Item*>(first_); }
    Item* back() const noexcept { return isEmpty() ? nullptr : static_cast<Item*>(first_->previous_); }

    /// The item behind `item`, or null at the end.
    Item* after(const Linked& item) const noexcept {
        return item.next_ == first_ ? nullptr : static_cast<Item*>(item.next_);
    }

    void pushBack(Linked& item) noexcept {
        if (isEmpty()) {
            first_ = item.previous_ = item.next_ = &item;
            return;
        }
        link(item, *first_);
    }

    void pushFront(Linked& item) noexcept {
        pushBack(item);
        first_ = &item;
    }

    void remove(Linked& item) noexcept {
        item.previous_->next_ = item.next_;
        item.next_->previous_ = item.previous_;
        if (first_ == &item) first_ = item.next_ == &item ? nullptr : item.next_;
        item.next_ = nullptr;
    }

    Item* popFront() noexcept {
        Item* item = front();
        if (item != nullptr) remove(*first_);
        return item;
    }

private:
    static void link(Linked& item, Linked& next) noexcept {
        item.next_ = &next;
        item.previous_ = next.previous_;
        item.previous_->next_ = next.previous_ = &item;
    }

    Linked* first_ = nullptr;
};

}  // namespace juc::detail
