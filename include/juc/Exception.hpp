#pragma once

#include <juc/Exceptions.hpp>
