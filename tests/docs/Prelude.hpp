#pragma once

// What the code in docs/ takes for granted.

#include <juc/asio/AsioExecutor.hpp>
#include <juc/asio/IoContextExecutor.hpp>
#include <juc/asio/asyncGet.hpp>
#include <juc/asio/useCompletableFuture.hpp>
#include <juc/juc.hpp>

#include <boost/asio/steady_timer.hpp>
#include <boost/asio/strand.hpp>
#include <boost/asio/use_awaitable.hpp>

#include <iostream>
#include <numeric>
#include <shared_mutex>

using namespace juc;
using namespace std::chrono_literals;
namespace asio = boost::asio;

extern const std::shared_ptr<ThreadPoolExecutor> pool;
extern const std::shared_ptr<ScheduledExecutorService> timers;

void work();
void note(const std::string& line);
std::string fetch(const std::string& url);
