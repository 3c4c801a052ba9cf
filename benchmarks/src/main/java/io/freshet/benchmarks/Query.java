package io.freshet.benchmarks;

import static com.google.common.base.Preconditions.checkArgument;

import java.util.List;
import java.util.regex.Pattern;

/**
 * A query, as each engine spells it.
 *
 * @param watermarks whether its sources declare watermarks
 * @param tunings Flink's settings that may suit it, the fastest known first
 * @param checking Flink's settings when results are compared
 */
record Query(
        String name, String sql, String flinkSql, boolean watermarks, List<FlinkTuning> tunings, FlinkTuning checking) {
    /** A table that any query may look up: {@code code} from 0 to 9,999, and its text as {@code label}. */
    static final String SIDE_INPUT = "side_input";

    static Query of(String name, String sql) {
        return new Query(name, sql, sql, false, List.of(FlinkTuning.PLAIN), FlinkTuning.PLAIN);
    }

    /** Has Flink write one part of the text differently. */
    Query inFlink(String part, String replacement) {
        checkArgument(flinkSql.contains(part), "%s does not contain %s", name, part);
        return new Query(name, sql, flinkSql.replace(part, replacement), watermarks, tunings, checking);
    }

    Query withWatermarks() {
        return new Query(name, sql, flinkSql, true, tunings, checking);
    }

    Query tuned(FlinkTuning... candidates) {
        return new Query(name, sql, flinkSql, watermarks, List.of(candidates), candidates[0]);
    }

    /** For a top 1 by several columns, whose retractions Flink 2.1 leaves out unless it has mini-batches (FLINK-40368). */
    Query checkedInMiniBatches() {
        return new Query(name, sql, flinkSql, watermarks, tunings, FlinkTuning.MINI_BATCH);
    }

    boolean reads(String relation) {
        return Pattern.compile("(FROM |JOIN |TUMBLE\\(|HOP\\(|SESSION\\()" + relation + "\\b")
                .matcher(sql)
                .find();
    }

    boolean mentions(String column) {
        return Pattern.compile("\\b" + column + "\\b").matcher(sql).find();
    }
}
