// Foundation and dispatch.
#include <thread>

#include "metal/harness.h"

namespace gnomon::testing {
namespace {

using Host = MetalTest;

class Counted : public NS::Referencing<Counted> {
 public:
  explicit Counted(int& alive) : alive_(++alive) {}
  ~Counted() override { --alive_; }

 private:
  int& alive_;
};

TEST_F(Host, PoolsNestAndReleaseTheirOwnObjects) {
  int alive = 0;
  NS::AutoreleasePool* outer = NS::AutoreleasePool::alloc()->init();
  (new Counted(alive))->autorelease();
  NS::AutoreleasePool* inner = NS::AutoreleasePool::alloc()->init();
  (new Counted(alive))->autorelease();
  Counted* kept = (new Counted(alive))->autorelease()->retain();
  inner->drain();
  EXPECT_EQ(alive, 2);
  outer->release();
  EXPECT_EQ(alive, 1);
  kept->release();
  std::thread([&] { (new Counted(alive))->autorelease(); }).join();
  EXPECT_EQ(alive, 0);
}

TEST_F(Host, SharedPointersOwnOneReferenceEach) {
  int alive = 0;
  NS::SharedPtr<Counted> first = NS::TransferPtr(new Counted(alive));
  NS::SharedPtr<NS::Object> second = first;
  EXPECT_EQ(first->retainCount(), 2U);
  EXPECT_TRUE(first == second);
  first = NS::RetainPtr(first.get());
  first.reset();
  EXPECT_EQ(alive, 1);
  second = {};
  EXPECT_EQ(alive, 0);
}

// A call on a null pointer is what is being tested.
[[clang::no_sanitize("null", "vptr")]] const char* messageToNil(NS::Error* none) {
  none->release();
  return none->localizedDescription()->utf8String();
}

TEST_F(Host, MessagesToNilDoNothing) { EXPECT_EQ(messageToNil(nullptr), nullptr); }

TEST_F(Host, StringsCountUtf16Units) {
  NS::String* mixed = text("aé€😀");
  EXPECT_EQ(mixed->length(), 5U);
  EXPECT_EQ(mixed->character(2), 0x20AC);
  EXPECT_EQ(mixed->character(3), 0xD83D);
  EXPECT_EQ(mixed->cString(NS::ASCIIStringEncoding), nullptr);
  EXPECT_STREQ(text("é")->cString(NS::ISOLatin1StringEncoding), "\xE9");
  EXPECT_TRUE(NS::String::string("\xE9", NS::ISOLatin1StringEncoding)->isEqual(text("é")));
  EXPECT_EQ(text("\xE2\x82")->character(0), 0xFFFD);
  EXPECT_STREQ(MTLSTR("a")->stringByAppendingString(text("b"))->utf8String(), "ab");
  EXPECT_TRUE(text("€xÉx")->rangeOfString(text("éX"), NS::CaseInsensitiveSearch).Equal({2, 2}));
  EXPECT_EQ(text("xax")->rangeOfString(text("a"), NS::AnchoredSearch).location, NS::UInteger{NS::NotFound});
  EXPECT_EQ(text("a")->caseInsensitiveCompare(text("B")), NS::OrderedAscending);
}

TEST_F(Host, CollectionsFindByValue) {
  NS::Dictionary* numbers = NS::Dictionary::dictionary(NS::Number::number(UINT64_MAX), text("most"));
  EXPECT_EQ(numbers->object<NS::Number>(text("most"))->unsignedLongLongValue(), UINT64_MAX);
  EXPECT_EQ(numbers->object(text("least")), nullptr);
  const NS::Object* objects[] = {NS::Number::number(-2), NS::Number::number(0.5)};
  EXPECT_STREQ(NS::Array::array(objects, 2)->description()->utf8String(), "(-2, 0.5)");
}

TEST_F(Host, UrlsAndBundlesNameFiles) {
  EXPECT_STREQ(NS::URL::alloc()->init(text("file:///a%20b%/%C3%A9"))->autorelease()->fileSystemRepresentation(),
               "/a b%/é");
  EXPECT_STREQ(NS::URL::fileURLWithPath(text("/a%20b"))->fileSystemRepresentation(), "/a%20b");
  const std::string folder = NS::Bundle::mainBundle()->resourcePath()->utf8String();
  EXPECT_EQ(NS::Bundle::mainBundle()->executablePath()->utf8String(), folder + "/" + program_invocation_short_name);
}

TEST_F(Host, ProcessInfoDescribesThisProcess) {
  const NS::ProcessInfo* process = NS::ProcessInfo::processInfo();
  EXPECT_STREQ(process->arguments()->object<NS::String>(0)->utf8String(), program_invocation_name);
  EXPECT_STREQ(process->environment()->object<NS::String>(text("PATH"))->utf8String(), std::getenv("PATH"));
}

TEST_F(Host, DescriptorsHaveMetalsDefaultsAndCopyDeeply) {
  MTL::RenderPassDescriptor* original = MTL::RenderPassDescriptor::renderPassDescriptor();
  EXPECT_EQ(original->depthAttachment()->clearDepth(), 1);
  EXPECT_EQ(original->colorAttachments()->object(0)->clearColor().alpha, 1);
  MTL::RenderPassDescriptor* copy = original->copy()->autorelease();
  copy->colorAttachments()->object(0)->setLevel(3);
  EXPECT_EQ(original->colorAttachments()->object(0)->level(), 0U);
}

TEST_F(Host, SemaphoresCountAndTimeOut) {
  dispatch_semaphore_t semaphore = dispatch_semaphore_create(1);
  EXPECT_EQ(dispatch_semaphore_wait(semaphore, DISPATCH_TIME_NOW), 0);
  EXPECT_NE(dispatch_semaphore_wait(semaphore, DISPATCH_TIME_NOW), 0);
  EXPECT_NE(dispatch_semaphore_wait(semaphore, dispatch_time(DISPATCH_TIME_NOW, NSEC_PER_MSEC)), 0);
  dispatch_async(dispatch_get_global_queue(DISPATCH_QUEUE_PRIORITY_DEFAULT, 0), ^{
    dispatch_semaphore_signal(semaphore);
  });
  EXPECT_EQ(dispatch_semaphore_wait(semaphore, DISPATCH_TIME_FOREVER), 0);
  dispatch_release(semaphore);
}

TEST_F(Host, BlocksRunOnceOrLater) {
  __block dispatch_once_t once = 0;
  __block int runs = 0;
  dispatch_semaphore_t done = dispatch_semaphore_create(0);
  for (int i = 0; i < 3; ++i) {
    dispatch_after(dispatch_time(DISPATCH_TIME_NOW, NSEC_PER_MSEC), dispatch_get_global_queue(0, 0), ^{
      dispatch_once(&once, ^{
        ++runs;
      });
      dispatch_semaphore_signal(done);
    });
  }
  for (int i = 0; i < 3; ++i) dispatch_semaphore_wait(done, DISPATCH_TIME_FOREVER);
  dispatch_release(done);
  EXPECT_EQ(runs, 1);
}

TEST_F(Host, SerialQueuesKeepOrder) {
  std::string order;
  std::string* shared = &order;
  dispatch_queue_t serial = dispatch_queue_create("test", DISPATCH_QUEUE_SERIAL);
  dispatch_async(dispatch_get_main_queue(), ^{
    *shared += 'm';
  });
  for (char digit = '0'; digit < '5'; ++digit) {
    dispatch_async(serial, ^{
      *shared += digit;
    });
  }
  dispatch_sync(serial, ^{
    *shared += 's';
  });
  dispatch_release(serial);
  gnomon_dispatch_drain_main_queue();
  EXPECT_EQ(order, "01234sm");
}

}  // namespace
}  // namespace gnomon::testing
