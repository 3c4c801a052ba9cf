package io.freshet.spark.function;

import io.freshet.engine.Json;
import io.freshet.engine.type.Type;
import java.util.List;
import java.util.Map;

/**
 * A call as a plan stores it.
 *
 * @param statement tells apart calls of the same text, between which a UDF may have been registered anew
 * @param settings those of the defining session that change what functions give
 */
record CallText(String sql, List<Type> columns, Map<String, String> settings, String statement) {
    static CallText parse(String description) {
        return Json.read(description, CallText.class);
    }

    String description() {
        return Json.write(this);
    }
}
