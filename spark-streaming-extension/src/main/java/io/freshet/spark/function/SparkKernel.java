package io.freshet.spark.function;

import com.google.common.base.Throwables;
import com.google.common.collect.ImmutableList;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.data.Column;
import io.freshet.engine.data.ColumnBuilder;
import io.freshet.engine.expression.Batch;
import io.freshet.engine.expression.Failures;
import io.freshet.engine.expression.Kernel;
import io.freshet.spark.bridge.SparkValues;
import io.freshet.spark.bridge.SparkVector;
import java.io.EOFException;
import java.net.SocketException;
import java.time.DateTimeException;
import java.util.Arrays;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Properties;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.SparkEnv;
import org.apache.spark.SparkException;
import org.apache.spark.SparkThrowable;
import org.apache.spark.TaskContext;
import org.apache.spark.TaskContext$;
import org.apache.spark.TaskContextImpl;
import org.apache.spark.TaskKilledException;
import org.apache.spark.executor.TaskMetrics;
import org.apache.spark.memory.TaskMemoryManager;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.collection.immutable.Map$;

/** Runs a {@link CallPlan} on each batch. If that fails, it halves the batch until it has found the rows that fail. */
final class SparkKernel implements Kernel {
    /** Negative, so that they are no real task's. */
    private static final AtomicLong TASK_IDS = new AtomicLong(-1);

    private static final Pattern NOT_THE_FUNCTION = Pattern.compile(
            "INTERNAL_ERROR|ModuleNotFoundError|MemoryError|PYTHON_VERSION_MISMATCH|in read_udfs|ConnectionError|TimeoutError");
    private static final ImmutableList<Class<?>> VALUE_FAILURES = ImmutableList.of(
            ArithmeticException.class,
            DateTimeException.class,
            IllegalArgumentException.class,
            IndexOutOfBoundsException.class,
            NoSuchElementException.class,
            java.text.ParseException.class);

    private final CallText text;
    private final CallPlan plan;
    private @Nullable RDD<InternalRow> rdd;

    SparkKernel(CallText text, CallPlan plan) {
        this.text = text;
        this.plan = plan;
    }

    @Override
    public Column apply(Batch batch) {
        List<Column> columns = IntStream.range(0, text.columns().size())
                .mapToObj(batch::column)
                .toList();
        ColumnBuilder result = ColumnBuilder.of(plan.result(), batch.size());
        fill(batch, SparkVector.batch(text.columns(), columns, batch.size()), 0, batch.size(), result);
        return result.build();
    }

    private void fill(Batch batch, ColumnarBatch input, int start, int end, ColumnBuilder result) {
        int[] rows =
                IntStream.range(start, end).filter(row -> !batch.skips(row)).toArray();
        try {
            if (rows.length > 0) {
                asTask(task -> project(input, rows, result, task));
            }
        } catch (Exception e) {
            if (!isAboutValues(e)) {
                throw new FreshetException(
                        ErrorCode.UNAVAILABLE,
                        "Spark failed in " + text.sql() + ": " + FreshetException.describe(e),
                        e);
            }
            result.truncate(start);
            if (rows.length == 1) {
                batch.fail(rows[0], Failures.invalid(reasonOf(e)));
            } else {
                fill(batch, input, start, rows[rows.length / 2], result);
                fill(batch, input, rows[rows.length / 2], end, result);
            }
        }
        padTo(end, result);
    }

    private void project(ColumnarBatch input, int[] rows, ColumnBuilder result, TaskContext task) {
        if (rdd == null) {
            rdd = plan.open();
        }
        scala.collection.Iterator<InternalRow> values = rdd.iterator(
                new HandedRows.Rows(Arrays.stream(rows).mapToObj(input::getRow).iterator()), task);
        for (int index = 0; values.hasNext(); index++) {
            padTo(rows[index], result);
            SparkValues.append(plan.result(), result, values.next(), 0);
        }
    }

    private static void padTo(int size, ColumnBuilder result) {
        while (result.size() < size) {
            result.appendNull();
        }
    }

    /** A context of its own gives the work the call's settings, and frees a Python worker and its buffers at once. */
    private void asTask(Consumer<TaskContext> work) {
        TaskContext outer = TaskContext.get();
        SparkEnv environment = SparkEnv.get();
        Properties settings = new Properties();
        settings.putAll(text.settings());
        long id = TASK_IDS.decrementAndGet();
        TaskMemoryManager memory = new TaskMemoryManager(environment.memoryManager(), id);
        TaskContextImpl task = new TaskContextImpl(
                0,
                0,
                0,
                id,
                0,
                1,
                memory,
                settings,
                environment.metricsSystem(),
                new TaskMetrics(),
                1,
                Map$.MODULE$.empty());
        TaskContext$.MODULE$.setTaskContext(task);
        try {
            work.accept(task);
        } finally {
            try {
                task.markTaskCompleted(Option.empty());
            } finally {
                memory.cleanUpAllAllocatedMemory();
                TaskContext$.MODULE$.setTaskContext(outer);
            }
        }
    }

    /** Whether a function itself has refused a value. Any other failure might pass, so it must not become a NULL. */
    private static boolean isAboutValues(Exception failure) {
        List<Throwable> causes = Throwables.getCausalChain(failure);
        String messages = causes.stream().map(Throwable::toString).collect(Collectors.joining("\n"));
        if (causes.stream()
                        .anyMatch(cause -> cause instanceof Error
                                || cause instanceof InterruptedException
                                || cause instanceof TaskKilledException
                                || cause instanceof EOFException
                                || cause instanceof SocketException)
                || NOT_THE_FUNCTION.matcher(messages).find()) {
            return false;
        }
        return (failure instanceof SparkThrowable && !(failure instanceof SparkException))
                || messages.contains("FAILED_EXECUTE_UDF")
                || failure.getClass().getSimpleName().equals("PythonException")
                || VALUE_FAILURES.stream().anyMatch(kind -> causes.stream().anyMatch(kind::isInstance));
    }

    /** The first line of Spark's message, or the last of a Python traceback. */
    private static String reasonOf(Exception failure) {
        List<String> lines = String.valueOf(Throwables.getRootCause(failure).getMessage())
                .strip()
                .lines()
                .toList();
        return lines.isEmpty()
                ? failure.toString()
                : lines.get(lines.get(0).startsWith("Traceback") ? lines.size() - 1 : 0);
    }
}
