// The sun's place, by the low-accuracy series of Meeus's Astronomical Algorithms: about 0.01 degrees from 1900 to 2100.
#include <fmt/core.h>

#include <algorithm>

#include "gnomon/staging.h"
#include "image/files.h"
#include "scene/math.h"

namespace gnomon {
namespace {

double sinDegrees(double degrees) { return std::sin(degrees * kDegree); }
double cosDegrees(double degrees) { return std::cos(degrees * kDegree); }

// Saemundsson's formula, for 1010 hPa and 10 degrees Celsius. It diverges below the horizon, so there it fades out.
double refraction(double elevation) {
  const double bounded = std::max(elevation, -1.0);
  const double lift = std::max(1.02 / 60 / std::tan((bounded + 10.3 / (bounded + 5.11)) * kDegree), 0.0);
  return lift * std::clamp((elevation + 5) / 4, 0.0, 1.0);
}

// Takes fields off the front of a date.
class DateText {
 public:
  explicit DateText(std::string_view text) : rest_(text) {}

  bool take(std::string_view anyOf) {
    const bool found = !rest_.empty() && anyOf.contains(rest_[0]);
    if (found) rest_.remove_prefix(1);
    return found;
  }

  void expect(std::string_view anyOf) { good_ &= take(anyOf); }

  int number(int digits, int largest) {
    int value = 0;
    for (int i = 0; i < digits; ++i) {
      if (!rest_.empty()) value = value * 10 + (rest_[0] - '0');
      expect(kDigits);
    }
    good_ &= value <= largest;
    return value;
  }

  void skipDigits() { rest_.remove_prefix(std::min(rest_.find_first_not_of(kDigits), rest_.size())); }
  bool ended() const { return rest_.empty(); }
  bool good() const { return good_; }

 private:
  static constexpr std::string_view kDigits = "0123456789";
  std::string_view rest_;
  bool good_ = true;
};

}  // namespace

SolarPosition solarPosition(const Place& place, std::chrono::sys_seconds time) {
  if (!(std::abs(place.latitude) <= 90 && std::abs(place.longitude) <= 360)) {
    throw Error(fmt::format("{},{} is no place: give a latitude from -90 to 90, then a longitude", place.latitude,
                            place.longitude));
  }
  constexpr double kJ2000 = 946'728'000;
  const double days = (static_cast<double>(time.time_since_epoch().count()) - kJ2000) / 86400;
  const double t = days / 36525;

  const double anomaly = 357.52911 + t * (35999.05029 - t * 0.0001537);
  const double center = (1.914602 - t * (0.004817 + t * 0.000014)) * sinDegrees(anomaly) +
                        (0.019993 - t * 0.000101) * sinDegrees(2 * anomaly) + 0.000289 * sinDegrees(3 * anomaly);
  const double moonNode = 125.04 - 1934.136 * t;
  const double nutation = -0.00478 * sinDegrees(moonNode);
  constexpr double kAberration = -0.00569;
  const double longitude = 280.46646 + t * (36000.76983 + t * 0.0003032) + center + kAberration + nutation;
  const double obliquity = 23.4392911 - 0.0130042 * t + 0.00256 * cosDegrees(moonNode);

  const double rightAscension =
      std::atan2(cosDegrees(obliquity) * sinDegrees(longitude), cosDegrees(longitude)) / kDegree;
  const double declination = std::asin(sinDegrees(obliquity) * sinDegrees(longitude));
  const double siderealTime =
      280.46061837 + 360.98564736629 * days + 0.000387933 * t * t + nutation * cosDegrees(obliquity);
  const double hourAngle = siderealTime + place.longitude - rightAscension;

  const double towardsMeridian = std::cos(declination) * cosDegrees(hourAngle);
  const double east = -std::cos(declination) * sinDegrees(hourAngle);
  const double north =
      std::sin(declination) * cosDegrees(place.latitude) - towardsMeridian * sinDegrees(place.latitude);
  const double up = std::sin(declination) * sinDegrees(place.latitude) + towardsMeridian * cosDegrees(place.latitude);
  constexpr double kParallax = 0.00244;
  const double elevation = std::atan2(up, std::hypot(east, north)) / kDegree - kParallax * std::hypot(east, north);
  return {std::fmod(std::atan2(east, north) / kDegree + 360, 360), elevation + refraction(elevation)};
}

Light sunAt(const Place& place, std::chrono::sys_seconds time) {
  const auto [azimuth, elevation] = solarPosition(place, time);
  Light sun = defaultSun();
  sun.direction = {-sinDegrees(azimuth) * cosDegrees(elevation), -sinDegrees(elevation),
                   cosDegrees(azimuth) * cosDegrees(elevation)};
  if (elevation <= 0) {
    sun.intensity = 0;
    return sun;
  }
  // Kasten and Young's air mass, and clear air's optical depths for red, green and blue, less those of the zenith.
  const double airMass = 1 / (sinDegrees(elevation) + 0.50572 * std::pow(elevation + 6.07995, -1.6364));
  const auto passed = [&](double depth) { return static_cast<float>(std::exp(-depth * std::max(airMass - 1, 0.0))); };
  const float red = passed(0.06);
  sun.color = {1, 0.98F * passed(0.11) / red, 0.95F * passed(0.2) / red};
  sun.intensity *= red;
  return sun;
}

std::chrono::sys_seconds parseTime(std::string_view text) {
  using namespace std::chrono;
  DateText fields(text);
  const int yearNumber = fields.number(4, 9999);
  fields.expect("-");
  const int monthNumber = fields.number(2, 12);
  fields.expect("-");
  const year_month_day date = year(yearNumber) / monthNumber / fields.number(2, 31);
  fields.expect("Tt ");
  seconds clock = hours(fields.number(2, 23));
  fields.expect(":");
  clock += minutes(fields.number(2, 59));
  if (fields.take(":")) {
    clock += seconds(fields.number(2, 60));
    if (fields.take(".,")) fields.skipDigits();
  }
  if (fields.good() && fields.ended()) {
    throw Error(fmt::format("the time {} has no zone: add Z for UTC, or an offset such as +02:00", printable(text)));
  }
  fields.take(" ");
  if (!fields.take("Zz")) {
    const bool west = fields.take("-");
    if (!west) fields.expect("+");
    minutes offset = hours(fields.number(2, 14));
    if (fields.take(":") || !fields.ended()) offset += minutes(fields.number(2, 59));
    clock += west ? offset : -offset;
  }
  if (!fields.good() || !fields.ended() || !date.ok()) {
    throw Error(fmt::format("'{}' is not a date and time like 2026-06-21T15:30+02:00", printable(text)));
  }
  return sys_days(date) + clock;
}

}  // namespace gnomon
