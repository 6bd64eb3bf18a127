#include "machine/streams.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "machine/captures.h"
#include "machine/cross_core.h"
#include "machine/findings.h"
#include "machine/global_memory.h"
#include "machine/pinned_memory.h"
#include "machine/sites.h"
#include "opsbuild_emu/framework.h"
#include "opsbuild_emu/spec/rules/host.h"

namespace opsbuild::emu {

// Counts all work, in the order of its calls.
using Tick = uint64_t;

struct Work {
    Tick tick;
    std::string name;
    Site site;
    bool usedTaskQueue;
    bool isOnPredecessor = false;  // It uses a freed tensor, whose place this memory has taken.
};

namespace {

// For each stream, the last of its work that is known to have finished.
using Clock = std::map<StreamKey, Tick>;

struct Stream {
    Tick last = 0;
    Tick awaited = 0;  // By the host, and so by all work that is queued from now on.
    Clock after;       // What its next work follows, through events.
    IntervalMap<std::shared_ptr<const Work>> latest[kUses];
    // Its last launch of each size whose cores all meet, by cube and vector cores.
    std::map<std::pair<uint32_t, uint32_t>, Work> meetings;
    std::shared_ptr<const Work> usesFreed;  // Its last work whose device memory was freed too early.
    int fault = 0;
    Tick faultedAt = 0;
};

struct Event {
    StreamKey stream;
    Clock clock;
};

// DeviceWork protects it.
struct Timeline {
    Tick now = 0;
    Tick taskQueueEmptied = 0;
    uint64_t taskQueueEmptyings = 0;
    std::map<StreamKey, Stream> streams;
    std::map<const void*, Event> events;
    bool waitsAfterWork = false;
};

// Never destroyed: programs use streams from their own static destructors.
Timeline& TheTimeline() {
    static Timeline& timeline = *new Timeline;
    return timeline;
}

thread_local bool usesTaskQueue = false;

// Who uses memory now.
struct User {
    StreamKey stream;
    const char* name;
    const char* verb;  // Null for the use's own.
    uintptr_t instruction;
    bool freesDeviceMemory = false;
    Site site = 0;  // If it is known already.
};

const char* VerbOf(Use use) { return use == Use::kRead ? "reads" : "writes"; }

std::string DescribeRange(const uint8_t* start, const uint8_t* end) {
    const GlobalBuffer global = FindGlobal(FindPadded(start).start);
    const GlobalBuffer whole = global.start != nullptr ? global : FindPinned(start);
    const std::string name =
        global.start != nullptr ? DescribeGlobal(global) : Format("%zu bytes from aclrtMallocHost", whole.bytes);
    if (end - start == 1) return Format("byte %td of %s", start - whole.start, name.c_str());
    return Format("bytes %td to %td of %s", start - whole.start, end - 1 - whole.start, name.c_str());
}

void RecordConflict(const User& user, Use use, const std::string& range, const Work& other, Use otherUse, Site site) {
    if (other.isOnPredecessor) {
        return Record(
            rules::kEarlyReuse, Culprit{"", "", other.tick},
            Format("%s %s %s, which may have the memory of a freed tensor that %s on another stream still uses",
                   user.name, VerbOf(use), range.c_str(), other.name.c_str()),
            "Call record_stream on a tensor that another stream uses, or order the streams with wait_stream.", site,
            other.site);
    }
    const bool byHost = user.stream == kNoStream;
    const Rule& hosts = user.freesDeviceMemory ? rules::kEarlyFree : rules::kMissingSync;
    Record(byHost ? hosts : rules::kStreamRace, Culprit{"", "", other.tick},
           Format("%s %s %s, which %s%s may still be %s", user.name, user.verb != nullptr ? user.verb : VerbOf(use),
                  range.c_str(), other.name.c_str(), byHost ? "" : " on another stream",
                  otherUse == Use::kRead ? "reading" : "writing"),
           byHost ? "Call aclrtSynchronizeStream first."
                  : "Order the streams with aclrtRecordEvent and aclrtStreamWaitEvent, or use one stream.",
           site, other.site);
}

// Records one finding for each call that the use conflicts with. `reported` holds their sites.
void Check(const User& user, const uint8_t* start, const uint8_t* end, Use use, std::vector<Site>& reported) {
    Timeline& timeline = TheTimeline();
    for (const auto& [key, stream] : timeline.streams) {
        if (key == user.stream || stream.awaited == stream.last) continue;
        const Tick ordered = user.stream != kNoStream ? timeline.streams[user.stream].after[key] : 0;
        const Tick finished = std::max(stream.awaited, ordered);
        for (const Use earlier : {Use::kWrite, Use::kAtomic, Use::kRead}) {
            if (earlier == use && use != Use::kWrite) continue;
            stream.latest[static_cast<int>(earlier)].ForEach(start, end, [&](auto from, auto to, const auto& work) {
                if (work->tick <= finished || std::count(reported.begin(), reported.end(), work->site) != 0) return;
                if (work->isOnPredecessor && user.stream == kNoStream) return;
                reported.push_back(work->site);
                RecordConflict(user, use, DescribeRange(from, to), *work, earlier,
                               user.site != 0 ? user.site : HostSite(user.instruction));
            });
        }
    }
}

// Work that goes straight to its stream may get there before what is still in the task queue. True if that matters.
bool RecordOvertaking(const Stream& stream, const Work& work, const uint8_t* start, const uint8_t* end, Use use) {
    bool overtakes = false;
    const Tick arrived = std::max(stream.awaited, TheTimeline().taskQueueEmptied);
    for (const Use earlier : {Use::kWrite, Use::kAtomic, Use::kRead}) {
        if (earlier == use && use != Use::kWrite) continue;
        stream.latest[static_cast<int>(earlier)].ForEach(start, end, [&](auto from, auto to, const auto& other) {
            if (!other->usedTaskQueue || other->isOnPredecessor || other->tick <= arrived) return;
            overtakes = true;
            Record(rules::kTaskQueue, Culprit{"", "", other->tick},
                   Format("%s %s %s, and may run before %s %s them, which can still be in torch_npu's task queue",
                          work.name.c_str(), VerbOf(use), DescribeRange(from, to).c_str(), other->name.c_str(),
                          VerbOf(earlier)),
                   "Launch inside OpCommand::RunOpApi, or call stream(true) just before the launch.", work.site,
                   other->site);
        });
    }
    return overtakes;
}

void CheckAndPrint(const User& user, const uint8_t* start, size_t bytes, Use use) {
    std::vector<Site> reported;
    Check(user, start, start + bytes, use, reported);
    if (!reported.empty()) PrintFindings();
}

// Launches that share the chip may each get some of their cores, and then wait for the rest for ever.
void CheckMeeting(StreamKey key, const Work& work, const MeetingCores& own) {
    Timeline& timeline = TheTimeline();
    Stream& ownStream = timeline.streams[key];
    ownStream.meetings[{own.cube, own.vector}] = work;
    MeetingCores all = own;
    const Work* rival = nullptr;
    for (const auto& [otherKey, stream] : timeline.streams) {
        if (otherKey == key) continue;
        MeetingCores most{};
        for (const auto& [cores, other] : stream.meetings) {
            if (other.tick <= std::max(stream.awaited, ownStream.after[otherKey])) continue;
            most = {std::max(most.cube, cores.first), std::max(most.vector, cores.second)};
            rival = &other;
        }
        all = {all.cube + most.cube, all.vector + most.vector};
    }
    const bool cubes = all.cube > CurrentChip().cubeCores;
    if (rival == nullptr || (!cubes && all.vector <= CurrentChip().vectorCores)) return;
    Record(rules::kBatchMode, Culprit{"", "", work.tick},
           Format("%s and %s on another stream each wait for all their cores, which are %u %s cores of %u, so they can "
                  "deadlock",
                  work.name.c_str(), rival->name.c_str(), cubes ? all.cube : all.vector, cubes ? "cube" : "vector",
                  cubes ? CurrentChip().cubeCores : CurrentChip().vectorCores),
           "Mark the kernels __schedmode__(1), or call SetScheduleMode(1) in their tiling functions.", work.site,
           rival->site);
    PrintFindings();
}

Clock ClockOf(StreamKey key) {
    const Stream& stream = TheTimeline().streams[key];
    Clock clock = stream.after;
    clock[key] = stream.last;
    return clock;
}

void Await(const Clock& clock) {
    for (const auto& [key, tick] : clock) {
        const auto found = TheTimeline().streams.find(key);
        if (found == TheTimeline().streams.end()) continue;
        Stream& stream = found->second;
        stream.awaited = std::max(stream.awaited, tick);
        if (stream.awaited != stream.last) continue;
        for (auto& uses : stream.latest) uses.Clear();
    }
    GuardPinned(true);
    CheckCaptures();
}

const Event* FindEvent(const void* event) {
    const auto found = TheTimeline().events.find(event);
    return found != TheTimeline().events.end() ? &found->second : nullptr;
}

}  // namespace

StreamWork::StreamWork(StreamKey stream, const char* name)
    : stream_(stream), name_(name), site_(Checking() && stream != kNoStream ? HostSite() : 0) {}

StreamWork::StreamWork(StreamKey stream, const char* name, Site site) : stream_(stream), name_(name), site_(site) {}

StreamWork::~StreamWork() {
    Timeline& timeline = TheTimeline();
    const std::string name = footprint_.kernel.empty() ? name_ : footprint_.kernel;
    const auto work = std::make_shared<const Work>(Work{++timeline.now, name, site_, usesTaskQueue});
    Stream* const stream = stream_ != kNoStream ? &timeline.streams[stream_] : nullptr;
    std::vector<Site> reported;
    bool overtakes = false;
    for (const Use use : {Use::kWrite, Use::kAtomic, Use::kRead}) {
        footprint_.uses[static_cast<int>(use)].ForEach(nullptr, kLastAddress, [&](auto from, auto to, bool) {
            Check({stream_, name.c_str(), nullptr, 0, false, site_}, from, to, use, reported);
            if (stream == nullptr) return;
            if (!usesTaskQueue && !overtakes) overtakes = RecordOvertaking(*stream, *work, from, to, use);
            stream->latest[static_cast<int>(use)].Assign(from, to, work);
        });
    }
    if (overtakes || !reported.empty()) PrintFindings();
    const MeetingCores meeting = TakeMeetingCores();
    if (stream != nullptr && meeting.cube + meeting.vector != 0) CheckMeeting(stream_, *work, meeting);
    const bool waits = std::exchange(timeline.waitsAfterWork, false);
    if (stream != nullptr) {
        stream->last = work->tick;
        const int fault = TakeDeviceError();
        if (stream->fault == 0) std::tie(stream->fault, stream->faultedAt) = std::pair(fault, work->tick);
        if (waits) Await(ClockOf(stream_));
    }
    GuardPinned();
}

void Predecessors::Add(const GlobalBuffer& freed, const std::vector<StreamKey>& harmless) {
    for (const auto& [key, stream] : TheTimeline().streams) {
        if (std::count(harmless.begin(), harmless.end(), key) != 0) continue;
        std::shared_ptr<const Work>& last = last_[key];
        for (const auto& uses : stream.latest) {
            uses.ForEach(freed.start, freed.start + freed.bytes, [&](auto, auto, const auto& work) {
                if (last == nullptr || work->tick > last->tick) last = work;
            });
        }
    }
}

void Predecessors::PassOnTo(const GlobalBuffer& successor) const {
    for (const auto& [key, work] : last_) {
        if (work == nullptr) continue;
        const auto inherited = std::make_shared<Work>(*work);
        inherited->isOnPredecessor = true;
        TheTimeline().streams[key].latest[static_cast<int>(Use::kWrite)].Assign(
            successor.start, successor.start + successor.bytes, inherited);
    }
}

bool UsesTaskQueue() { return usesTaskQueue; }

bool UseTaskQueue(bool uses) { return std::exchange(usesTaskQueue, uses); }

uint64_t TaskQueueEmptyings() { return TheTimeline().taskQueueEmptyings; }

void SettleTaskQueue() {
    const DeviceWork work;
    TheTimeline().taskQueueEmptied = TheTimeline().now;
}

void EmptyTaskQueue() {
    const DeviceWork work;
    SettleTaskQueue();
    ++TheTimeline().taskQueueEmptyings;
    CheckCaptures();
}

void WaitAfterThisWork() { TheTimeline().waitsAfterWork = WorkFootprint::IsWanted(); }

void WaitForStream(StreamKey stream) {
    const DeviceWork work;
    Await(ClockOf(stream));
}

void WaitForAllStreams() {
    const DeviceWork work;
    Clock clock;
    for (const auto& [key, stream] : TheTimeline().streams) clock[key] = stream.last;
    Await(clock);
}

void WaitForEvent(const void* event) {
    const DeviceWork work;
    if (const Event* recorded = FindEvent(event)) Await(recorded->clock);
}

void RecordEvent(const void* event, StreamKey stream) {
    const DeviceWork work;
    TheTimeline().events[event] = {stream, ClockOf(stream)};
}

void QueueWaitForEvent(StreamKey stream, const void* event) {
    const DeviceWork work;
    const Event* recorded = FindEvent(event);
    if (recorded == nullptr) return;
    Clock& after = TheTimeline().streams[stream].after;
    for (const auto& [key, tick] : recorded->clock) after[key] = std::max(after[key], tick);
}

void ForgetEvent(const void* event) {
    const DeviceWork work;
    TheTimeline().events.erase(event);
}

void ForgetStream(StreamKey key) {
    const DeviceWork work;
    const Stream& stream = TheTimeline().streams[key];
    // Waiting for the device still covers what is left.
    if (stream.fault == 0 && stream.awaited == stream.last) TheTimeline().streams.erase(key);
}

void FailStream(StreamKey key, int fault) {
    const DeviceWork work;
    Stream& stream = TheTimeline().streams[key];
    if (stream.fault == 0) std::tie(stream.fault, stream.faultedAt) = std::pair(fault, stream.last);
}

int TakeFaultOfStream(StreamKey stream) {
    const DeviceWork work;
    return std::exchange(TheTimeline().streams[stream].fault, 0);
}

int TakeFaultBeforeEvent(const void* event) {
    const DeviceWork work;
    const Event* recorded = FindEvent(event);
    if (recorded == nullptr) return 0;
    const auto stream = TheTimeline().streams.find(recorded->stream);
    if (stream == TheTimeline().streams.end() || stream->second.faultedAt > recorded->clock.at(stream->first)) return 0;
    return std::exchange(stream->second.fault, 0);
}

int TakeAnyFault() {
    const DeviceWork work;
    int first = 0;
    for (auto& entry : TheTimeline().streams) {
        const int fault = std::exchange(entry.second.fault, 0);
        if (first == 0) first = fault;
    }
    return first;
}

std::vector<GlobalBuffer> UnfinishedUses(const uint8_t* start, size_t bytes, Use use) {
    std::vector<GlobalBuffer> ranges;
    for (const auto& entry : TheTimeline().streams) {
        const Stream& stream = entry.second;
        stream.latest[static_cast<int>(use)].ForEach(start, start + bytes, [&](auto from, auto to, const auto& work) {
            if (work->tick > stream.awaited) ranges.push_back({const_cast<uint8_t*>(from), size_t(to - from)});
        });
    }
    return ranges;
}

void CheckHostUse(const char* user, const uint8_t* start, size_t bytes, Use use, uintptr_t instruction) {
    // A signal does not tell a read from a write.
    CheckAndPrint({kNoStream, user, instruction != 0 ? "uses" : nullptr, instruction}, start, bytes, use);
}

void CheckFree(const char* call, const GlobalBuffer& memory) {
    const DeviceWork work;
    const bool isDevices = FindGlobal(memory.start).start != nullptr;
    CheckAndPrint({kNoStream, call, "frees", 0, isDevices}, memory.start, memory.bytes, Use::kWrite);
    if (!isDevices) return;
    for (auto& entry : TheTimeline().streams) {
        std::shared_ptr<const Work>& last = entry.second.usesFreed;
        for (const auto& uses : entry.second.latest) {
            uses.ForEach(memory.start, memory.start + memory.bytes, [&](auto, auto, const auto& work) {
                if (last == nullptr || work->tick > last->tick) last = work;
            });
        }
    }
}

void CheckAllocation(const char* call) {
    const DeviceWork deviceWork;
    for (auto& entry : TheTimeline().streams) {
        const auto work = std::exchange(entry.second.usesFreed, nullptr);
        if (work == nullptr || work->tick <= entry.second.awaited) continue;
        Record(rules::kMissingSync, Culprit{"", "", work->tick},
               Format("%s may hand out memory that was freed while %s still uses it", call, work->name.c_str()),
               "Call aclrtSynchronizeStream before aclrtFree.", HostSite(), work->site);
        PrintFindings();
    }
}

void ReportCopyPastEnd(const char* call, const uint8_t* start, size_t bytes) {
    Record(rules::kCopyPastEnd, Culprit{"", "", 0},
           Format("%s reads %s", call, DescribeRange(start, start + bytes).c_str()),
           "Copy no more than was allocated, and check the element type that the count is computed from.", HostSite());
    PrintFindings();
}

void ForgetUses(const GlobalBuffer& memory) {
    for (auto& entry : TheTimeline().streams) {
        for (auto& uses : entry.second.latest) uses.Erase(memory.start, memory.start + memory.bytes);
    }
}

}  // namespace opsbuild::emu
