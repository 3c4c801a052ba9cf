package io.freshet.trino;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;

import io.freshet.engine.FreshetException;
import io.trino.spi.ErrorCode;
import io.trino.spi.ErrorCodeSupplier;
import io.trino.spi.ErrorType;
import io.trino.spi.StandardErrorCode;

/** The failures for which Trino has no standard code. */
enum FreshetErrorCode implements ErrorCodeSupplier {
    FRESHET_INVALID_STATEMENT(0, ErrorType.USER_ERROR),
    FRESHET_INVALID_OPTION(1, ErrorType.USER_ERROR),
    FRESHET_INVALID_VALUE(2, ErrorType.USER_ERROR),
    FRESHET_LIMIT_EXCEEDED(3, ErrorType.USER_ERROR),
    FRESHET_HAS_DEPENDENTS(4, ErrorType.USER_ERROR),
    FRESHET_UNAVAILABLE(5, ErrorType.EXTERNAL),
    FRESHET_HISTORY_LOST(6, ErrorType.EXTERNAL),
    FRESHET_CONFLICT(7, ErrorType.EXTERNAL),
    FRESHET_CORRUPT(8, ErrorType.EXTERNAL);

    private static final int BASE = 0x7F5E_0000;

    private final int number;
    private final ErrorType type;

    FreshetErrorCode(int number, ErrorType type) {
        this.number = number;
        this.type = type;
    }

    static ErrorCodeSupplier of(FreshetException failure) {
        return switch (failure.code()) {
            case SYNTAX -> StandardErrorCode.SYNTAX_ERROR;
            case NOT_FOUND -> StandardErrorCode.NOT_FOUND;
            case ALREADY_EXISTS -> StandardErrorCode.ALREADY_EXISTS;
            case INVALID_STATEMENT -> FRESHET_INVALID_STATEMENT;
            case INVALID_OPTION -> FRESHET_INVALID_OPTION;
            case INVALID_VALUE -> FRESHET_INVALID_VALUE;
            case DIVISION_BY_ZERO -> StandardErrorCode.DIVISION_BY_ZERO;
            case OUT_OF_RANGE -> StandardErrorCode.NUMERIC_VALUE_OUT_OF_RANGE;
            case NOT_SUPPORTED -> StandardErrorCode.NOT_SUPPORTED;
            case LIMIT_EXCEEDED -> FRESHET_LIMIT_EXCEEDED;
            case HAS_DEPENDENTS -> FRESHET_HAS_DEPENDENTS;
            case ACCESS_DENIED -> StandardErrorCode.PERMISSION_DENIED;
            case UNAVAILABLE -> FRESHET_UNAVAILABLE;
            case HISTORY_LOST -> FRESHET_HISTORY_LOST;
            case CONFLICT -> FRESHET_CONFLICT;
            case CORRUPT -> FRESHET_CORRUPT;
            case CANCELLED -> StandardErrorCode.USER_CANCELED;
        };
    }

    @Override
    public ErrorCode toErrorCode() {
        return new ErrorCode(BASE + number, name(), type);
    }
}
