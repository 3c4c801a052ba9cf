package io.freshet.engine.aggregate;

import io.freshet.engine.data.Column;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.DeltaStream;
import io.freshet.engine.memory.DeltaBuffer;
import io.freshet.engine.operator.Operator;
import io.freshet.engine.operator.OperatorContext;
import io.freshet.engine.operator.Step;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.row.Keys;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one row for each group. A step emits at most one retraction and then one addition for a group, and nothing for
 * a group whose row stays the same.
 *
 * <p>A step costs O(1) a row, or O(log n) for a call that keeps its values, plus one read and one write of each group
 * that it touches. If it touches more groups than it may hold, it sets them aside in state, buffers their old rows, and
 * returns to them when its input has ended.
 */
final class GroupAggregate implements Operator {
    static final int MOST_GROUPS_IN_HAND = 1 << 16;

    private final Grouping grouping;
    private final OperatorContext context;
    private final int mostGroups;

    GroupAggregate(
            PlanNode.Aggregate node,
            OperatorContext context,
            int mostGroups,
            @Nullable BiConsumer<Keys, List<Column>> newGroups) {
        grouping = new Grouping(node, context.state(), newGroups);
        this.context = context;
        this.mostGroups = mostGroups;
    }

    @Override
    public DeltaStream step(Step step, List<DeltaStream> inputs) {
        return new Changes(step, inputs.get(0));
    }

    private final class Changes implements DeltaStream {
        private final Step step;
        private final DeltaStream input;
        private final Deque<Delta> ready = new ArrayDeque<>();
        private @Nullable GroupsInHand groups;
        private @Nullable DeltaBuffer setAside;
        private @Nullable DeltaStream toResume;

        Changes(Step step, DeltaStream input) {
            this.step = step;
            this.input = input;
        }

        @Override
        public @Nullable Delta next() {
            if (toResume == null) {
                toResume = consumeInput();
            }
            while (ready.isEmpty()) {
                Delta oldRows = toResume.next();
                if (oldRows == null) {
                    close();
                    return null;
                }
                GroupsInHand resumed = new GroupsInHand(grouping);
                resumed.resume(oldRows);
                ready.addAll(resumed.finish(step));
            }
            return ready.poll();
        }

        @Override
        public void close() {
            if (toResume == null) {
                input.close();
            } else {
                toResume.close();
            }
            toResume = DeltaStream.empty();
            if (setAside != null) {
                setAside.close();
                setAside = null;
            }
        }

        /** Takes in the whole input, and gives the old rows of the groups that are not finished. */
        private DeltaStream consumeInput() {
            if (grouping.keyWidth() == 0 && step.first() && context.ownsEmptyKey()) {
                inHand().openEmptyKey();
            }
            input.forEach(this::addInBatches);
            if (setAside != null) {
                return setGroupsAside().drain();
            }
            if (groups != null) {
                ready.addAll(groups.finish(step));
                groups = null;
            }
            return DeltaStream.empty();
        }

        private void addInBatches(Delta delta) {
            for (int from = 0; from < delta.size(); from += Delta.BATCH_ROWS) {
                int count = Math.min(Delta.BATCH_ROWS, delta.size() - from);
                if (inHand().exceeds(mostGroups, context.scratch().budget().workingBytes())) {
                    setGroupsAside();
                }
                inHand().add(
                                count == delta.size()
                                        ? delta
                                        : delta.take(
                                                IntStream.range(from, from + count)
                                                        .toArray(),
                                                count));
            }
        }

        private GroupsInHand inHand() {
            if (groups == null) {
                groups = new GroupsInHand(grouping);
            }
            return groups;
        }

        private DeltaBuffer setGroupsAside() {
            if (setAside == null) {
                setAside = new DeltaBuffer(grouping.rowTypes, context.scratch());
            }
            inHand().setAside().forEach(setAside::add);
            groups = null;
            return setAside;
        }
    }
}
