// Happens-before between the pipes of the cores, as vector clocks.
#pragma once

#include <array>
#include <memory>
#include <unordered_map>
#include <vector>

#include "machine/core.h"

namespace opsbuild::emu {

// A point in the instructions of one pipe.
struct Moment {
    uint64_t run;  // CoreState::run
    uint32_t step;
    Pipe pipe;
    // The scalar unit has the value before it issues anything that depends on it, so such a read needs no flag.
    bool isScalarRead = false;
    bool isScalarGlobal = false;  // A scalar access to global memory, which a DataSyncBarrier for DDR waits for.
};

class Order {
public:
    // For each pipe, and then for the scalar unit's reads and for its accesses to global memory.
    using Steps = std::array<uint32_t, kPipes + 2>;

    // The last step of each pipe that is known to have finished. Other cores' steps change seldom, and are shared.
    struct Clock {
        uint32_t core = 0;
        Steps own{};
        std::shared_ptr<const std::vector<Steps>> others;
    };

    void BeginLaunch(bool autoSync);
    void BeginCore(const Core& core);
    void Issue(const Core& core, Pipe pipe);
    void Release(const Core& core, Pipe pipe, SyncToken token);
    void Acquire(const Core& core, Pipe pipe, SyncToken token);
    void Barrier(const Core& core, Pipe pipe);
    void ScalarBarrier(const Core& core, Memories memories);
    // The core's next instruction gets a step of its own.
    void EndStep(const Core& core) { cores_[core.index].open = -1; }
    // What has finished before the pipe's current instruction starts.
    Clock Known(const Core& core, Pipe pipe);
    void Learn(const Core& core, Pipe pipe, const Clock& clock);
    // Orders the pipe after all that the core of `moment` has issued so far.
    void LearnAll(const Core& core, Pipe pipe, const Moment& moment);

    Moment Now(const Core& core, Pipe pipe) const;
    // Whether `earlier` has finished before the pipe's current instruction starts. Where the device's compiler would
    // add a flag to make it so, this adds it too.
    bool Precedes(const Moment& earlier, const Core& core, Pipe pipe);

    // Whether a flag or a barrier has made the scalar unit wait for `earlier`, a moment of its own core.
    bool WaitedFor(const Moment& earlier, const Core& core) const {
        return cores_[core.index].clocks[static_cast<int>(Pipe::kScalar)].own[static_cast<int>(earlier.pipe)] >=
               earlier.step;
    }

private:
    struct Pipes {
        Clock clocks[kPipes];
        Steps issued{};
        int open = -1;  // The pipe whose next instruction may share the last one's step.
    };

    using Token = std::pair<const void*, uint64_t>;
    struct TokenHash {
        size_t operator()(const Token& token) const {
            return reinterpret_cast<uintptr_t>(token.first) * 31 + token.second;
        }
    };

    static void Join(Clock& clock, const Clock& other);
    Clock Finished(const Core& core, Pipe pipe);
    bool CompilerSyncs(const Core& core) const { return autoSync_ && !core.cube; }
    bool RunsInOrder(const Core& core, Pipe pipe) const;

    bool autoSync_ = true;
    std::vector<Pipes> cores_;
    std::unordered_map<Token, Clock, TokenHash> tokens_;
};

}  // namespace opsbuild::emu
