#pragma once

/// @file
/// All of juc except its Asio adapters, which are under `juc/asio/`.

#include <juc/AbstractExecutorService.hpp>
#include <juc/AnyFuture.hpp>
#include <juc/ArrayBlockingQueue.hpp>
#include <juc/BlockingQueue.hpp>
#include <juc/Callable.hpp>
#include <juc/CountDownLatch.hpp>
#include <juc/Duration.hpp>
#include <juc/Exceptions.hpp>
#include <juc/Executor.hpp>
#include <juc/ExecutorService.hpp>
#include <juc/Executors.hpp>
#include <juc/Future.hpp>
#include <juc/FutureState.hpp>
#include <juc/FutureTask.hpp>
#include <juc/LinkedBlockingQueue.hpp>
#include <juc/PeriodicOptions.hpp>
#include <juc/RejectedExecutionHandler.hpp>
#include <juc/Runnable.hpp>
#include <juc/ScheduledExecutorService.hpp>
#include <juc/ScheduledFuture.hpp>
#include <juc/ScheduledTask.hpp>
#include <juc/ScheduledThreadPoolExecutor.hpp>
#include <juc/Semaphore.hpp>
#include <juc/Sizing.hpp>
#include <juc/SynchronousQueue.hpp>
#include <juc/Task.hpp>
#include <juc/Thread.hpp>
#include <juc/ThreadFactory.hpp>
#include <juc/ThreadPoolExecutor.hpp>
#include <juc/TimeUnit.hpp>
#include <juc/make.hpp>
