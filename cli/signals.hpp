#pragma once

namespace loam::cli {

// From now on SIGINT and SIGTERM only ask for a stop, so that the tick ends and the outputs are closed.
void catch_stop_signals();

// Safe on any thread, and cheap enough for every tick.
bool stop_requested();

// 128 plus the number of the signal.
int stopped_status();

}  // namespace loam::cli
