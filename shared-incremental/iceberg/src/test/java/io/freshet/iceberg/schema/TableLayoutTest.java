package io.freshet.iceberg.schema;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.Options;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import io.freshet.iceberg.write.LayoutCheck;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TableLayoutTest {
    private static final Schema COLUMNS = Schema.of(
            new Field("id", Type.BIGINT),
            new Field("ts", Type.TIMESTAMP),
            new Field("day", Type.DATE),
            new Field("ts_day", Type.DOUBLE),
            new Field("Odd, \"name\"", Type.VARCHAR),
            new Field("place", Type.struct(List.of(new Field("city", Type.VARCHAR)))));

    @Test
    void readsTrinosSpelling() {
        TableLayout layout = LayoutCheck.layout(
                COLUMNS,
                3,
                " DAY(ts), bucket(ID, 8), day, truncate(\"Odd, \"\"name\"\"\", 2), \"place.city\"",
                "id, ts DESC, day asc nulls last, ts_day DESC NULLS FIRST");

        assertThat(layout.formatVersion()).isEqualTo(3);
        assertThat(layout.partitioning().fields())
                .map(field -> field.name() + " " + field.transform())
                .containsExactly(
                        "ts_day_2 day",
                        "id_bucket bucket[8]",
                        "day identity",
                        "Odd, \"name\"_trunc truncate[2]",
                        "place.city identity");
        assertThat(layout.sortOrder().fields())
                .map(Object::toString)
                .containsExactly(
                        "identity(1) ASC NULLS FIRST",
                        "identity(2) DESC NULLS LAST",
                        "identity(3) ASC NULLS LAST",
                        "identity(4) DESC NULLS FIRST");
    }

    @Test
    void spellingsOfOneLayoutAreEqual() {
        assertThat(LayoutCheck.layout(COLUMNS, 2, "bucket(8, id), identity(day)", "ts ASC NULLS FIRST"))
                .isEqualTo(LayoutCheck.layout(COLUMNS, 2, "bucket(\"id\",8),day", "ts"))
                .isNotEqualTo(LayoutCheck.layout(COLUMNS, 2, "bucket(id, 9), day", "ts"))
                .isNotEqualTo(LayoutCheck.layout(COLUMNS, 2, "bucket(id, 8), day", "ts DESC"));
        assertThat(LayoutCheck.layout(COLUMNS, 2, "", " ")).isEqualTo(TableLayout.plain(2));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            partitioning | week(ts)           | there is no transform week
            partitioning | day(tss)           | there is no column "tss"
            partitioning | "ID"               | there is no column "ID"
            partitioning | hour(day)          | hour does not apply to column "day", which is DATE
            partitioning | bucket(ts_day, 4)  | bucket does not apply
            partitioning | bucket(id)         | expected "," at )
            partitioning | bucket(id, 0)      | expected a number from 1
            partitioning | truncate(-1, id)   | expected a number from 1
            partitioning | day(ts             | expected ")" at the end
            partitioning | id,                | expected a column at the end
            partitioning | "id                | expected a column at "
            partitioning | id ts              | expected a comma at ts
            partitioning | id, id             | "id" is already partitioned
            partition_by | day(ts), hour(ts)  | "ts" is already partitioned
            partition_by | place              | only simple types
            sorted_by    | id NULLS           | expected FIRST or LAST
            sorted_by    | id, id DESC        | appears twice
            sorted_by    | id UP              | expected a comma at UP
            """)
    void mistakesAreNamed(String option, String text, String reason) {
        assertThatThrownBy(() -> TableLayout.parse(new Options("view", Map.of(option, text)), COLUMNS))
                .hasMessageContainingAll(option, text, reason)
                .isInstanceOfSatisfying(
                        FreshetException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.INVALID_OPTION));
    }
}
