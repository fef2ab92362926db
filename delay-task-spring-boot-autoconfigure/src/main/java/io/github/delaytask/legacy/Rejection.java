package io.github.delaytask.legacy;

/** An entry that could not become a task, and why. */
record Rejection(Entry entry, String reason) {}
