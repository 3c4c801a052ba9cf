package io.freshet.runtime;

import io.freshet.engine.data.Delta;
import io.freshet.engine.type.Schema;
import io.freshet.engine.value.TextForms;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a statement gives.
 *
 * @param tag what was done, such as {@code CREATE TABLE} or {@code INSERT 3}
 * @param schema has no columns unless the statement is a query
 * @param rows in order, each with weight 1
 */
public record Result(String tag, Schema schema, List<Delta> rows, List<String> notices) {
    public static Result done(String tag, List<String> notices) {
        return new Result(tag, Schema.of(), List.of(), notices);
    }

    /** The values in PostgreSQL's text forms, with times shown in this zone. */
    public List<List<@Nullable String>> text(ZoneId zone) {
        List<List<@Nullable String>> text = new ArrayList<>();
        for (Delta delta : rows) {
            for (int row = 0; row < delta.size(); row++) {
                List<@Nullable String> values = new ArrayList<>(schema.size());
                for (int column = 0; column < schema.size(); column++) {
                    values.add(TextForms.format(schema.field(column).type(), delta.column(column), row, zone));
                }
                text.add(values);
            }
        }
        return text;
    }
}
