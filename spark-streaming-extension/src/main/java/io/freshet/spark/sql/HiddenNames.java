package io.freshet.spark.sql;

import com.google.common.collect.ImmutableList;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.runtime.Access;
import io.freshet.spark.catalog.SparkNames;
import io.freshet.sql.statement.ObjectKind;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.apache.spark.sql.SparkSession;

/** Refuses a statement that reads or creates a relation by a bare name which, to Spark, means one of its own. */
record HiddenNames(SparkSession spark, Words words) implements Access {
    private static final ImmutableList<String> BEFORE_A_RELATION =
            ImmutableList.of("from", "join", ",", "table", "view", "source", "exists");

    @Override
    public void check(Action action, ObjectKind kind, String schema, String name) {
        if (action == Action.CREATE
                && kind != ObjectKind.SINK
                && kind != ObjectKind.CONNECTION
                && kind != ObjectKind.SECRET) {
            refuseIfHidden(schema, name);
        }
    }

    @Override
    public void checkSelect(String schema, String name, Set<String> columns) {
        refuseIfHidden(schema, name);
    }

    private void refuseIfHidden(String schema, String name) {
        if (schema.equals(SparkNames.schema(spark)) && isBare(name) && SparkNames.isHidden(spark, name)) {
            throw new FreshetException(
                    ErrorCode.INVALID_STATEMENT,
                    "\"%2$s\" is a table or view of Spark's own, which Freshet cannot use; for Freshet's, write freshet.%1$s.%2$s"
                            .formatted(schema, name));
        }
    }

    private boolean isBare(String name) {
        for (int index = 0; !words.get(index).isEmpty(); index++) {
            if (BEFORE_A_RELATION.contains(words.get(index))
                    && words.name(index + 1).equals(List.of(name.toLowerCase(Locale.ROOT)))) {
                return true;
            }
        }
        return false;
    }
}
