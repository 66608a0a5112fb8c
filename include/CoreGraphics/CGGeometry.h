// Points, sizes and rectangles.
#pragma once

using CGFloat = double;

struct CGPoint {
  CGFloat x, y;
};

struct CGSize {
  CGFloat width, height;
};

struct CGRect {
  CGPoint origin;
  CGSize size;
};

constexpr CGPoint CGPointZero{};
constexpr CGSize CGSizeZero{};
constexpr CGRect CGRectZero{};

constexpr CGPoint CGPointMake(CGFloat x, CGFloat y) { return {x, y}; }
constexpr CGSize CGSizeMake(CGFloat width, CGFloat height) { return {width, height}; }
constexpr CGRect CGRectMake(CGFloat x, CGFloat y, CGFloat width, CGFloat height) { return {{x, y}, {width, height}}; }
constexpr bool CGPointEqualToPoint(CGPoint a, CGPoint b) { return a.x == b.x && a.y == b.y; }
constexpr bool CGSizeEqualToSize(CGSize a, CGSize b) { return a.width == b.width && a.height == b.height; }
