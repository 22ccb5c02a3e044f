#pragma once

#include <juc/detail/base/Api.hpp>

namespace juc {

/// The base for a hierarchy of task classes.
///
/// Any class with a `run` method converts to a Runnable, and `Runnable::as` finds it by its exact type. Derive from
/// Task when `as` should find bases and subclasses too, as Java's `instanceof` does.
class JUC_API Task {
public:
    virtual ~Task() = default;

    /// The work.
    virtual void run() = 0;
};

}  // namespace juc
