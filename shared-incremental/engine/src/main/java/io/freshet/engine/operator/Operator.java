package io.freshet.engine.operator;

import io.freshet.engine.data.DeltaStream;
import java.util.List;

/** The head of one partition of a stage. It takes no lock, and knows nothing of threads or hosts. */
public interface Operator extends AutoCloseable {
    /**
     * Runs one step, possibly with no input. The caller pulls the result to its end, and the operator must by then have
     * read all its inputs, which it may do in any order.
     *
     * <p>An input holds the step's changes in the order that their producers made them. They are not consolidated: a row
     * may be taken away before it is added. Only at the end of the step is every row's total weight sure not to be
     * negative. An append-only input has only positive weights.
     *
     * <p>After a step with a checkpoint, an operator made anew on the restored state must behave like this one. After a
     * step that throws, the operator and its state are discarded.
     */
    DeltaStream step(Step step, List<DeltaStream> inputs);

    @Override
    default void close() {}
}
