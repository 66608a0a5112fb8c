#pragma once

#include "MTLArgumentEncoder.hpp"
#include "MTLFunctionConstantValues.hpp"

namespace MTL {

enum FunctionType : NS::UInteger {
  FunctionTypeVertex = 1,
  FunctionTypeFragment = 2,
  FunctionTypeKernel = 3,
  FunctionTypeVisible = 5,
  FunctionTypeIntersection = 6,
  FunctionTypeMesh = 7,
  FunctionTypeObject = 8,
};

enum LanguageVersion : NS::UInteger {
  LanguageVersion1_0 = 65536,
  LanguageVersion1_1 = 65537,
  LanguageVersion1_2 = 65538,
  LanguageVersion2_0 = 131072,
  LanguageVersion2_1 = 131073,
  LanguageVersion2_2 = 131074,
  LanguageVersion2_3 = 131075,
  LanguageVersion2_4 = 131076,
  LanguageVersion3_0 = 196608,
  LanguageVersion3_1 = 196609,
};

enum LibraryOptimizationLevel : NS::Integer { LibraryOptimizationLevelDefault = 0, LibraryOptimizationLevelSize = 1 };

enum MathMode : NS::Integer { MathModeSafe = 0, MathModeRelaxed = 1, MathModeFast = 2 };

enum LibraryError : NS::UInteger {
  LibraryErrorUnsupported = 1,
  LibraryErrorInternal = 2,
  LibraryErrorCompileFailure = 3,
  LibraryErrorCompileWarning = 4,
  LibraryErrorFunctionNotFound = 5,
  LibraryErrorFileNotFound = 6,
};

extern const NS::ErrorDomain LibraryErrorDomain;

class Function : public NS::Referencing<Function, detail::DeviceObject> {
 public:
  virtual NS::String* name() const = 0;
  virtual FunctionType functionType() const = 0;
  virtual NS::Array* vertexAttributes() const = 0;
  virtual NS::Dictionary* functionConstantsDictionary() const = 0;
  virtual ArgumentEncoder* newArgumentEncoder(NS::UInteger bufferIndex) = 0;
};

class FunctionDescriptor : public NS::Copying<FunctionDescriptor> {
 public:
  static FunctionDescriptor* functionDescriptor() { return alloc()->autorelease(); }

  GNOMON_OBJECT_PROPERTY(NS::String, name, setName);
  GNOMON_OBJECT_PROPERTY(NS::String, specializedName, setSpecializedName);
  GNOMON_CHILD_PROPERTY(FunctionConstantValues, constantValues, setConstantValues);
};

class CompileOptions : public NS::Copying<CompileOptions> {
  GNOMON_OBJECT_PROPERTY(NS::Dictionary, preprocessorMacros, setPreprocessorMacros);
  GNOMON_PROPERTY(bool, fastMathEnabled, setFastMathEnabled, true);
  // [[invariant]] holds either way.
  GNOMON_PROPERTY(bool, preserveInvariance, setPreserveInvariance, false);
  GNOMON_PROPERTY(LanguageVersion, languageVersion, setLanguageVersion, LanguageVersion3_1);
  GNOMON_PROPERTY(LibraryOptimizationLevel, optimizationLevel, setOptimizationLevel, LibraryOptimizationLevelDefault);

  MathMode mathMode() const { return fastMathEnabled() ? MathModeFast : MathModeSafe; }
  void setMathMode(MathMode mode) { setFastMathEnabled(mode == MathModeFast); }
};

class Library : public NS::Referencing<Library, detail::DeviceObject> {
 public:
  virtual NS::Array* functionNames() const = 0;

  // Null when there is no such function.
  virtual Function* newFunction(const NS::String* name) = 0;
  virtual Function* newFunction(const FunctionDescriptor* descriptor, NS::Error** error) = 0;
  Function* newFunction(const NS::String* name, const FunctionConstantValues* values, NS::Error** error);

  void newFunction(const NS::String* name, const FunctionConstantValues* values,
                   const std::function<void(Function*, NS::Error*)>& handler);
  void newFunction(const NS::String* name, const FunctionConstantValues* values,
                   void (^handler)(Function*, NS::Error*)) {
    newFunction(name, values, NS::detail::toFunction(handler));
  }
};

}  // namespace MTL
