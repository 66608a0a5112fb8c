#include <Foundation/Foundation.hpp>
#include <fstream>

namespace NS {
namespace {

String* toString(const std::string& text) { return String::string(text.c_str(), UTF8StringEncoding); }

}  // namespace

ProcessInfo* ProcessInfo::processInfo() {
  static auto* const shared = new ProcessInfo;
  return shared;
}

Array* ProcessInfo::arguments() const {
  std::vector<const Object*> words;
  std::ifstream commandLine("/proc/self/cmdline");
  for (std::string word; std::getline(commandLine, word, '\0');) words.push_back(toString(word));
  return Array::array(words.data(), words.size());
}

Dictionary* ProcessInfo::environment() const {
  std::vector<const Object*> names;
  std::vector<const Object*> values;
  for (char** entry = environ; *entry; ++entry) {
    const std::string setting = *entry;
    names.push_back(toString(setting.substr(0, setting.find('='))));
    values.push_back(toString(setting.substr(setting.find('=') + 1)));
  }
  return Dictionary::dictionary(values.data(), names.data(), names.size());
}

String* ProcessInfo::processName() const { return toString(program_invocation_short_name); }
int ProcessInfo::processIdentifier() const { return getpid(); }
UInteger ProcessInfo::processorCount() const { return sysconf(_SC_NPROCESSORS_CONF); }
UInteger ProcessInfo::activeProcessorCount() const { return sysconf(_SC_NPROCESSORS_ONLN); }
unsigned long long ProcessInfo::physicalMemory() const { return sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE); }

TimeInterval ProcessInfo::systemUptime() const {
  return static_cast<double>(dispatch_time(DISPATCH_TIME_NOW, 0)) / NSEC_PER_SEC;
}

}  // namespace NS
