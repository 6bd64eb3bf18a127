#include "units/simt/handovers.h"

#include <utility>

#include "opsbuild_emu/device.h"

namespace opsbuild::emu::simt {

Handovers::Known Handovers::Add(const Step& step) {
    if (IsFull()) return step.earlier;
    steps_.push_back(step);
    return steps_.size() - 1;
}

Handovers::Known Handovers::Acquire(Known known, const uint8_t* address, uint32_t block, bool isLocal, uint32_t time) {
    const auto found = latest_.empty() ? latest_.end() : latest_.find(address);
    if (found == latest_.end() || steps_[known].released == found->second) return known;
    if (isLocal && released_[found->second].block != block) return known;
    return Add({time, found->second, known, 0, 0});
}

void Handovers::Release(const uint8_t* address, bool isLocal, uint32_t block, const Use& use, const Fences& fences,
                        Known known) {
    if (IsFull()) return;
    uint32_t& latest = latest_[address];
    const uint32_t earlier = isLocal && released_[latest].block != block ? 0 : latest;
    latest = released_.size();
    const uint32_t earlierOfBlock = std::exchange(latestOfBlock_[{address, block}], latest);
    released_.push_back(
        {address, use.time, block, use.thread / kWarpThreads, fences, known, earlier, earlierOfBlock, 0});
}

Handovers::Known Handovers::Join(Known one, Known other, uint32_t time) {
    if (one == other || other == 0 || steps_[one].other == other) return one;
    return one == 0 ? other : Add({time, 0, one, other, 0});
}

bool Handovers::Covers(Known known, uint32_t asking, uint32_t block, const Use& use) {
    if (IsFull())
        Unsupported("checking over four million handovers between threads in one launch", "give the kernel less data");
    const Question question{known, asking, block, use.time, use.thread / kWarpThreads, use.IsAtomic()};
    if (!(std::exchange(lastQuestion_, question) == question)) lastAnswer_ = Search(question);
    return lastAnswer_;
}

// By the block's own releases at one address, up to `last`.
bool Handovers::Answers(uint32_t last, const Question& question) const {
    const auto found = latestOfBlock_.find({released_[last].address, question.block});
    const int scope = question.asking != question.block;
    for (uint32_t index = found != latestOfBlock_.end() ? found->second : 0; released_[index].time >= question.time;
         index = released_[index].earlierOfBlock) {
        if (index > last) continue;
        const Released& released = released_[index];
        const auto covers = [&](const Fences::Warp& fences, uint32_t warp) {
            return question.time < fences[scope].ofAll ||
                   (warp == question.warp && question.time < fences[scope].ofWarp);
        };
        if (covers(released.fences.own, released.warp)) return true;
        if (released.fences.shared && covers((*released.fences.shared)[question.warp], question.warp)) return true;
        // A flag or an atomic needs no fence after it.
        if (question.isAtomic && question.warp == released.warp && question.time == released.time) return true;
    }
    return false;
}

// The thread's own acquisitions come first, newest first. Only what came after the access can tell of it.
bool Handovers::Search(const Question& question) {
    ++searches_;
    std::vector<Known> lists{question.known};
    std::vector<uint32_t> heard;
    for (size_t next = 0; !lists.empty() || next < heard.size();) {
        if (lists.empty()) {
            Released& released = released_[heard[next++]];
            if (released.time < question.time || std::exchange(released.seenIn, searches_) == searches_) continue;
            lists.push_back(released.known);
            heard.push_back(released.earlier);
        }
        Step& step = steps_[lists.back()];
        lists.pop_back();
        if (step.time < question.time || std::exchange(step.seenIn, searches_) == searches_) continue;
        if (step.released != 0 && Answers(step.released, question)) return true;
        heard.push_back(step.released);
        lists.insert(lists.end(), {step.earlier, step.other});
    }
    return false;
}

}  // namespace opsbuild::emu::simt
