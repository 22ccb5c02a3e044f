#pragma once

#include <juc/ExecutorService.hpp>

namespace juc {

/// Java's base for an ExecutorService of your own. Here ExecutorService itself has the default methods.
using AbstractExecutorService = ExecutorService;

}  // namespace juc
