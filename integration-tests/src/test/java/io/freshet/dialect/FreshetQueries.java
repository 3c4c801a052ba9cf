package io.freshet.dialect;

import io.freshet.engine.FreshetException;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.JavaValues;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import io.freshet.engine.value.TextForms;
import io.freshet.runtime.Access;
import io.freshet.runtime.Freshet;
import io.freshet.runtime.Result;
import io.freshet.runtime.Session;
import io.freshet.runtime.SessionContext;
import io.freshet.runtime.Settings;
import io.freshet.sql.Dialect;
import io.freshet.sql.QueryContext;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Runs whole queries on a deployment of its own that holds the sample. */
final class FreshetQueries implements AutoCloseable {
    private final Freshet freshet;

    FreshetQueries(Path home) {
        freshet = Freshet.open(Settings.load(home));
        Schema schema = Sample.schema();
        Delta rows = Sample.rows();
        Session shell = freshet.newSession();
        shell.execute(schema.fields().stream()
                .map(field -> field.name() + " " + field.type())
                .collect(Collectors.joining(", ", "CREATE TABLE sample (", ")")));
        shell.execute(IntStream.range(0, rows.size())
                .mapToObj(row -> IntStream.range(0, schema.size())
                        .mapToObj(column ->
                                TextForms.format(schema.field(column).type(), rows.column(column), row, ZoneOffset.UTC))
                        .map(text -> text == null ? "NULL" : "$$" + text + "$$")
                        .collect(Collectors.joining(", ", "(", ")")))
                .collect(Collectors.joining(", ", "INSERT INTO sample VALUES ", "")));
    }

    Answer answer(Dialect dialect, Cases.Case of) {
        Session session = freshet.newSession(new SessionContext(
                dialect, QueryContext.CATALOG, "public", Sample.ZONE, Set.of(QueryContext.CATALOG), Access.ALL));
        try {
            Result result = session.execute("SELECT " + of.sql() + " AS x " + of.from());
            Type type = result.schema().field(0).type();
            Delta rows = Delta.concat(List.of(type), result.rows());
            return new Answer(
                    type.toString(),
                    IntStream.range(0, rows.size())
                            .mapToObj(row -> Answer.text(JavaValues.get(type, rows.column(0), row)))
                            .toList());
        } catch (FreshetException e) {
            return Answer.refusal(e);
        }
    }

    @Override
    public void close() {
        freshet.close();
    }
}
