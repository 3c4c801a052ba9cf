package io.freshet.spark.sql;

import com.google.common.collect.Lists;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.data.JavaValues;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import io.freshet.runtime.Progress;
import io.freshet.runtime.Result;
import io.freshet.spark.catalog.SparkNames;
import io.freshet.spark.pipeline.Attachment;
import io.freshet.sql.parser.ScriptStatement;
import io.freshet.sql.parser.StatementParser;
import io.freshet.sql.statement.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.spark.sql.SparkSession;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs Freshet's statements for a Spark session. One that is not a query gives its notices as rows. */
final class SparkStatements {
    private static final Logger LOG = LoggerFactory.getLogger(SparkStatements.class);
    private static final long PROGRESS_NANOS = Duration.ofSeconds(5).toNanos();

    private SparkStatements() {}

    static boolean parses(SparkSession spark, String text) {
        try {
            parse(spark, ScriptStatement.of(text));
            return true;
        } catch (FreshetException e) {
            return false;
        }
    }

    private static Statement parse(SparkSession spark, ScriptStatement statement) {
        return StatementParser.parse(statement, SessionSettings.dialect(spark), Set.of(SparkNames.CATALOG));
    }

    /** Parses a statement, and gives what runs it. */
    static Supplier<Result> prepare(SparkSession spark, String text) {
        Words words = new Words(text);
        if (words.at(0, "await")) {
            if (!words.endsAt(1)) {
                throw new FreshetException(ErrorCode.SYNTAX, "AWAIT takes nothing after it");
            }
            return () -> {
                Attachment.of(spark).await();
                return column("notice", List.of());
            };
        }
        ScriptStatement script = ScriptStatement.of(text);
        Statement statement = parse(spark, script);
        return () -> {
            Result result = run(spark, statement, script.text());
            return result.schema().size() > 0 ? result : column("notice", result.notices());
        };
    }

    private static Result run(SparkSession spark, Statement statement, String text) {
        if (statement instanceof Statement.ShowSetting show && show.name().equals(SessionSettings.DIALECT)) {
            return column(show.name(), List.of(SessionSettings.dialect(spark).isSpark() ? "spark" : "postgres"));
        }
        Result result =
                statement instanceof Statement.SetSetting set && set.name().equals(SessionSettings.DIALECT)
                        ? Result.done("SET", List.of())
                        : Attachment.of(spark)
                                .waitingFor(freshet -> SessionSettings.open(spark, freshet, statement, text)
                                        .execute(statement, text, progressLog()));
        if (statement instanceof Statement.SetSetting set) {
            SessionSettings.keep(spark, set);
        }
        return result;
    }

    private static Consumer<Progress> progressLog() {
        AtomicLong last = new AtomicLong(System.nanoTime());
        return progress -> {
            if (System.nanoTime() - last.get() > PROGRESS_NANOS) {
                last.set(System.nanoTime());
                LOG.info(
                        "{}: {} rows done, about {} to go",
                        progress.activity(),
                        progress.doneRows(),
                        progress.remainingRows());
            }
        };
    }

    private static Result column(String name, List<String> values) {
        Schema schema = Schema.of(new Field(name, Type.VARCHAR));
        return new Result(
                "", schema, List.of(JavaValues.inserts(schema.types(), Lists.transform(values, List::of))), List.of());
    }
}
