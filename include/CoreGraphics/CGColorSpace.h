// Displays are taken to be sRGB, and nothing converts to it, so that is the only colour space.
#pragma once

struct CGColorSpace {};
using CGColorSpaceRef = const CGColorSpace*;

inline constexpr CGColorSpace kCGColorSpaceSRGB;

constexpr CGColorSpaceRef CGColorSpaceCreateWithName(const CGColorSpace&) { return &kCGColorSpaceSRGB; }
constexpr CGColorSpaceRef CGColorSpaceCreateDeviceRGB() { return &kCGColorSpaceSRGB; }
constexpr CGColorSpaceRef CGColorSpaceRetain(CGColorSpaceRef space) { return space; }
constexpr void CGColorSpaceRelease(CGColorSpaceRef) {}
