#pragma once

#include <juc/RecursiveTask.hpp>

namespace juc {

/// A ForkJoinTask without a result: override `void compute()`.
class JUC_API RecursiveAction : public RecursiveTask<void> {};

}  // namespace juc
