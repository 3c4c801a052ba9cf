package io.freshet.iceberg.write;

import java.util.List;
import org.apache.iceberg.util.SerializationUtil;

/** Sends each task and its result through bytes, as a cluster does. */
public final class Cluster implements Offload {
    private int tasksRun;

    public int tasksRun() {
        return tasksRun;
    }

    @Override
    public int width() {
        return 3;
    }

    @Override
    public <T> List<T> run(List<? extends Task<T>> tasks) {
        tasksRun += tasks.size();
        return tasks.stream().<T>map(task -> copy(copy(task).run())).toList();
    }

    public static <T> T copy(T value) {
        return SerializationUtil.deserializeFromBytes(SerializationUtil.serializeToBytes(value));
    }
}
