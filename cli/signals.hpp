#pragma once

namespace loam::cli {

// From now on SIGINT, SIGTERM and SIGHUP only ask for a stop, so that the tick ends and the outputs are
// closed. A second one ends the process at once.
void catch_stop_signals();

// Safe on any thread, and cheap enough for every tick.
bool stop_requested();

// 128 plus the number of the signal.
int stopped_status();

// After Ctrl-C at a terminal, ends the process by that signal. A shell reports the same status, but only so
// does it leave a loop.
void pass_on_ctrl_c();

}  // namespace loam::cli
