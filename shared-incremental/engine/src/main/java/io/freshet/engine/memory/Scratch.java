package io.freshet.engine.memory;

import java.nio.file.Path;

/** A process's memory budget, and the local folder for what does not fit in it. Nothing there outlives the process. */
public record Scratch(MemoryBudget budget, Path directory) {}
