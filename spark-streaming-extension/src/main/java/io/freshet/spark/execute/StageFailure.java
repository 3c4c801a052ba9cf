package io.freshet.spark.execute;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;

/** A stage's own failure, which reaches the driver once Spark has given up on its task. */
final class StageFailure extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final String stageId;
    private final ErrorCode code;

    /** It keeps the cause's trace and not the cause, which may not be serializable. */
    StageFailure(String stageId, Throwable cause) {
        super(FreshetException.describe(cause));
        setStackTrace(Throwables.getRootCause(cause).getStackTrace());
        this.stageId = stageId;
        code = cause instanceof FreshetException ours ? ours.code() : ErrorCode.UNAVAILABLE;
    }

    String stageId() {
        return stageId;
    }

    FreshetException asReported() {
        return new FreshetException(code, requireNonNull(getMessage()), this);
    }
}
