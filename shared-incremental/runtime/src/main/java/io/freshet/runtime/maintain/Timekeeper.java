package io.freshet.runtime.maintain;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import com.google.common.math.LongMath;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.LongColumn;
import io.freshet.engine.expression.Evaluator;
import io.freshet.engine.operator.SimpleStep;
import io.freshet.engine.plan.Bound;
import io.freshet.engine.plan.Plan;
import io.freshet.engine.plan.Watermark;
import io.freshet.engine.stage.TaskReport;
import io.freshet.engine.time.Due;
import io.freshet.engine.time.EventTimes;
import io.freshet.engine.time.Marks;
import io.freshet.runtime.control.Times;
import java.time.Duration;
import java.time.ZoneId;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;

/** One job's watermarks: what its inputs have shown of time, the bounds that follow for its operators, and when those are due. */
final class Timekeeper {
    /** How long a silent partition holds a watermark back, unless the source says. */
    private static final long IDLE_PARTITION_MILLIS = Duration.ofMinutes(1).toMillis();

    /** Where an input with no order notes its greatest time, until all that came with it has been read. */
    private static final int UNSETTLED = -1;

    private final Plan plan;
    private final Set<Bound.Leaf> leaves;
    private final long startMillis;
    private final Map<String, Map<Integer, Long>> lanes = new HashMap<>();
    private final Map<String, Map<Integer, Long>> activeMillis = new HashMap<>();
    private final Map<Integer, Map<Integer, Due>> dues = new HashMap<>();
    private final Map<Bound.Clock, Evaluator> clocks = new HashMap<>();
    private Moment before;
    private Moment now;

    /** The bounds of one step. */
    record Moment(Map<Integer, List<Long>> operators, Map<Integer, Long> columns) {}

    Timekeeper(Plan plan, Times times, long nowMillis) {
        this.plan = plan;
        leaves = plan.schedule().leaves();
        startMillis = nowMillis;
        times.lanes().forEach((id, greatest) -> lanes.put(id, new HashMap<>(greatest)));
        now = new Moment(times.operators(), times.columns());
        before = now;
    }

    Times record() {
        return new Times(Map.copyOf(Maps.transformValues(lanes, Map::copyOf)), now.operators(), now.columns());
    }

    boolean isTimed() {
        return !leaves.isEmpty();
    }

    boolean follows(String inputId) {
        return leaves.stream()
                .anyMatch(leaf ->
                        leaf instanceof Bound.Input input && input.relationId().equals(inputId));
    }

    /**
     * Notes what a step has read.
     *
     * @param ordered whether each lane is about in the order of time
     * @param complete whether the read reached an end of the input
     */
    void read(String inputId, List<EventTimes.Report> reports, boolean ordered, boolean complete, long nowMillis) {
        Map<Integer, Long> greatest = lanes.computeIfAbsent(inputId, unused -> new HashMap<>());
        Map<Integer, Long> active = activeMillis.computeIfAbsent(inputId, unused -> new HashMap<>());
        reports.forEach(report -> report.greatest().forEach((lane, time) -> {
            greatest.merge(ordered ? lane : UNSETTLED, time, Math::max);
            active.put(lane, nowMillis);
        }));
        Long settled = complete ? greatest.remove(UNSETTLED) : null;
        if (settled != null) {
            greatest.merge(0, settled, Math::max);
        }
    }

    /**
     * An input's watermark: the least of its lanes that are not idle. It follows the clock once all have been idle for a
     * declared timeout.
     *
     * @param drained whether the input is known to hold nothing unread
     */
    long watermark(String inputId, Watermark declared, boolean drained, long nowMillis) {
        Map<Integer, Long> greatest = Maps.filterKeys(lanes.getOrDefault(inputId, Map.of()), lane -> lane != UNSETTLED);
        Map<Integer, Long> active = activeMillis.getOrDefault(inputId, Map.of());
        long timeout = Objects.requireNonNullElse(declared.idleMillis(), IDLE_PARTITION_MILLIS);
        long lastRead = active.values().stream().reduce(startMillis, Math::max);
        // While there may be a backlog, silence counts only up to the last read.
        long idleBefore = (drained ? nowMillis : lastRead) - timeout;
        long time =
                Maps.filterKeys(greatest, lane -> active.getOrDefault(lane, startMillis) >= idleBefore)
                        .values()
                        .stream()
                        .min(Long::compare)
                        .orElseGet(() -> greatest.values().stream().reduce(Bound.NONE, Math::max));
        if (declared.idleMillis() != null && declared.maxSkewMicros() != null && lastRead < idleBefore) {
            time = Math.max(time, idleBefore * 1000);
        }
        return time == Bound.NONE ? Bound.NONE : LongMath.saturatedSubtract(time, declared.delay());
    }

    /** The bounds that a step would have now, given the watermarks of the inputs. */
    Moment propose(ToLongFunction<Bound.Input> inputs, long nowMillis) {
        Map<Bound.Leaf, Long> values = Maps.toMap(
                leaves,
                leaf -> leaf instanceof Bound.Input input
                        ? inputs.applyAsLong(input)
                        : clock((Bound.Clock) leaf, nowMillis));
        ToLongFunction<Bound> value = bound -> bound.value(leaf -> requireNonNull(values.get(leaf)));
        Map<Integer, List<Long>> operators = new HashMap<>();
        plan.schedule()
                .operators()
                .forEach((id, timing) -> operators.put(
                        id,
                        IntStream.range(0, timing.bounds().size())
                                .mapToObj(index -> Math.max(
                                        boundsOf(now, id).get(index),
                                        value.applyAsLong(timing.bounds().get(index))))
                                .toList()));
        Map<Integer, Long> columns = new HashMap<>(now.columns());
        plan.schedule()
                .columns()
                .forEach((column, bound) -> columns.merge(column, value.applyAsLong(bound), Math::max));
        return new Moment(operators, columns);
    }

    private List<Long> boundsOf(Moment moment, int operator) {
        return moment.operators()
                .getOrDefault(
                        operator,
                        Collections.nCopies(
                                requireNonNull(plan.schedule().operators().get(operator))
                                        .bounds()
                                        .size(),
                                Bound.NONE));
    }

    private long clock(Bound.Clock clock, long nowMillis) {
        Evaluator evaluator = clocks.computeIfAbsent(
                clock, unused -> Evaluator.compile(List.of(clock.expression()), ZoneId.of(plan.timeZone())));
        LongColumn value = (LongColumn) evaluator
                .evaluate(Delta.inserts(1, List.of()), new SimpleStep(0, false, false).at(nowMillis * 1000))
                .get(0);
        return value.isNull(0) ? Bound.NONE : value.get(0);
    }

    /** Whether a step with these bounds would close, free or expire something. */
    boolean isDue(Moment moment, int partitions) {
        return moment.operators().keySet().stream().anyMatch(operator -> isDue(moment, operator, partitions));
    }

    private boolean isDue(Moment moment, int operator, int partitions) {
        Collection<Due> known = dues.getOrDefault(operator, Map.of()).values();
        return known.size() < partitions || known.stream().anyMatch(due -> due.isPassedBy(boundsOf(moment, operator)));
    }

    void begin(Moment moment) {
        before = now;
        now = moment;
    }

    /** What a timed operator is told in the step that has begun. */
    Marks marks(int operator) {
        return new Marks(boundsOf(before, operator), boundsOf(now, operator));
    }

    boolean mustRun(int operator, int partitions) {
        return isDue(now, operator, partitions);
    }

    void ran(int operator, List<TaskReport> reports) {
        for (TaskReport report : reports) {
            if (report.report() instanceof Due due) {
                dues.computeIfAbsent(operator, unused -> new HashMap<>()).put(report.partition(), due);
            }
        }
    }
}
