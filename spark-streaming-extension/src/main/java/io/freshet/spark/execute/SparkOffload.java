package io.freshet.spark.execute;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.collect.Iterables;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.iceberg.maintain.Task;
import io.freshet.iceberg.write.Offload;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.util.SerializationUtil;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaSparkContext;

/** Runs work on files as the tasks of a Spark job. Once Spark has stopped, what is left runs in the driver. */
public record SparkOffload(SparkContext spark) implements Offload {
    /** For maintenance's threads. */
    public static Offload inNoJobGroup(SparkContext spark) {
        Offload offload = new SparkOffload(spark);
        return new Offload() {
            @Override
            public int width() {
                return offload.width();
            }

            @Override
            public <T> List<T> run(List<? extends Task<T>> tasks) {
                return JobProperties.only(Map.of(), spark, () -> offload.run(tasks));
            }
        };
    }

    @Override
    public int width() {
        return spark.isStopped() ? 1 : spark.defaultParallelism();
    }

    @Override
    public <T> List<T> run(List<? extends Task<T>> tasks) {
        if (tasks.isEmpty() || spark.isStopped()) {
            return Offload.NONE.run(tasks);
        }
        // As bytes, since the application's serializer may be Kryo.
        List<byte[]> work =
                tasks.stream().map(SerializationUtil::serializeToBytes).toList();
        try {
            return new JavaSparkContext(spark)
                            .parallelize(work, Math.min(work.size(), width()))
                            .map(task -> SerializationUtil.serializeToBytes(
                                    SerializationUtil.<Task<?>>deserializeFromBytes(task)
                                            .run()))
                            .collect()
                            .stream()
                            .map(SerializationUtil::<T>deserializeFromBytes)
                            .toList();
        } catch (Exception e) {
            throw failure(e);
        }
    }

    /** Why a job failed: Freshet's own error if a task had one, and else the first line of Spark's. */
    static FreshetException failure(Exception failure) {
        for (FreshetException ours : Iterables.filter(Throwables.getCausalChain(failure), FreshetException.class)) {
            return new FreshetException(ours.code(), requireNonNull(ours.getMessage()), failure);
        }
        String reason = String.valueOf(failure.getMessage()).lines().findFirst().orElse("");
        return new FreshetException(ErrorCode.UNAVAILABLE, "a Spark job failed: " + reason, failure);
    }
}
