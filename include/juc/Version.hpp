#pragma once

/// @file
/// The version of juc. Until 1.0, a program must be built against the minor version that it runs with.

#define JUC_VERSION_MAJOR 0  ///< major
#define JUC_VERSION_MINOR 1  ///< minor
#define JUC_VERSION_PATCH 0  ///< patch
