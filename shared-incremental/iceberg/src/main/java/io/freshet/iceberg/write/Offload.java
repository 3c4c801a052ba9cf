package io.freshet.iceberg.write;

import java.io.Serializable;
import java.util.List;

/** Runs work on files wherever a host has room for it: on the calling thread, or on a cluster. */
public interface Offload {
    Offload NONE = new Offload() {
        @Override
        public int width() {
            return 1;
        }

        @Override
        public <T> List<T> run(List<? extends Task<T>> tasks) {
            return tasks.stream().<T>map(Task::run).toList();
        }
    };

    /** About how many tasks run at once; at least 1. */
    int width();

    /** The tasks' results, in order. */
    <T> List<T> run(List<? extends Task<T>> tasks);

    /** Work that may be run more than once, of which runs any one counts. Its result is serializable. */
    @FunctionalInterface
    interface Task<T> extends Serializable {
        T run();
    }
}
