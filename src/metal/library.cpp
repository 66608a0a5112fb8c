#include "metal/library.h"

#include <algorithm>
#include <fstream>
#include <sstream>

#include "metal/function.h"

namespace gnomon::metal {
namespace {

class LibraryImpl final : public OnDevice<MTL::Library> {
 public:
  LibraryImpl(Context& context, metallib::Library code)
      : OnDevice(context), code_(std::make_shared<metallib::Library>(std::move(code))) {}

  NS::Array* functionNames() const override {
    std::vector<const NS::Object*> names;
    names.reserve(code_->functions.size());
    for (const metallib::Function& function : code_->functions) names.push_back(toString(function.name));
    return toArray(names);
  }

  // Programs call this to ask whether a function exists, so a miss is not reported.
  MTL::Function* newFunction(const NS::String* name) override {
    auto code = find(name);
    return code ? new FunctionImpl(context_, std::move(code), name, nullptr) : nullptr;
  }

  MTL::Function* newFunction(const MTL::FunctionDescriptor* descriptor, NS::Error** error) override {
    return guard({"newFunction", this}, error, [&] {
      const NS::String* name = required(required(descriptor, "the descriptor")->name(), "the name");
      auto code = find(name);
      if (!code) fail(Rule::FunctionNotFound, name->utf8String());
      if (descriptor->specializedName()) name = descriptor->specializedName();
      return new FunctionImpl(context_, std::move(code), name, descriptor->constantValuesIfSet());
    });
  }

 private:
  std::shared_ptr<const metallib::Function> find(const NS::String* name) const {
    if (!name) return nullptr;
    const auto found = std::ranges::find(code_->functions, name->utf8String(), &metallib::Function::name);
    if (found == code_->functions.end()) return nullptr;
    return {code_, &*found};
  }

  std::shared_ptr<const metallib::Library> code_;
};

}  // namespace

MTL::Library* newLibrary(Context& context, std::string_view bytes, const std::string& origin) {
  try {
    return new LibraryImpl(context, metallib::deserialise(std::as_bytes(std::span(bytes))));
  } catch (const metallib::FormatError& error) {
    fail(Rule::BadLibrary, fmt::format("{}: {}", origin, error.what()));
  }
}

MTL::Library* newLibraryFromFile(Context& context, const std::string& path) {
  std::error_code error;
  requireAtMost("the size of the library", std::filesystem::file_size(path, error) * !error, 1 << 30);
  if (error) fail(Rule::FileNotFound, path, error.message());
  const std::ifstream file(path, std::ios::binary);
  if (!file) fail(Rule::FileNotFound, path, std::strerror(errno));
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return newLibrary(context, bytes.view(), path);
}

}  // namespace gnomon::metal

namespace MTL {

Function* Library::newFunction(const NS::String* name, const FunctionConstantValues* values, NS::Error** error) {
  FunctionDescriptor descriptor;
  descriptor.setName(name);
  descriptor.setConstantValues(values);
  return newFunction(&descriptor, error);
}

void Library::newFunction(const NS::String* name, const FunctionConstantValues* values,
                          const std::function<void(Function*, NS::Error*)>& handler) {
  gnomon::metal::makeLater(
      [library = NS::RetainPtr(this), name = NS::detail::hold(name), values = gnomon::metal::snapshot(values)](
          NS::Error** error) { return library->newFunction(name.get(), values.get(), error); },
      handler);
}

}  // namespace MTL
