package io.freshet.spark.sql;

import com.google.common.collect.ImmutableList;
import io.freshet.engine.Options;
import io.freshet.runtime.Freshet;
import io.freshet.runtime.Session;
import io.freshet.runtime.SessionContext;
import io.freshet.spark.catalog.SparkNames;
import io.freshet.spark.function.SparkFunctions;
import io.freshet.spark.pipeline.Attachment;
import io.freshet.sql.Dialect;
import io.freshet.sql.statement.Statement;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.apache.spark.sql.SparkSession;

/** What Freshet's SET statements change. The values are kept among the Spark session's own, so that its clones have them. */
final class SessionSettings {
    static final String DIALECT = "freshet.dialect";
    private static final String CONNECTION = "iceberg_engine_connection";
    private static final ImmutableList<String> REPLAYED =
            ImmutableList.of("background_ddl", "streaming_parallelism", CONNECTION);

    private SessionSettings() {}

    static boolean isFreshets(String name) {
        return name.equals(DIALECT) || name.startsWith("rw_") || REPLAYED.contains(name);
    }

    static Dialect dialect(SparkSession spark) {
        Dialect dialect = dialectOf(spark.conf().get(DIALECT, "spark"));
        return dialect.isSpark() && spark.sessionState().conf().ansiEnabled() ? Dialect.SPARK_ANSI : dialect;
    }

    private static Dialect dialectOf(String name) {
        return new Options("SET", Map.of(DIALECT, name))
                .choice(DIALECT, "spark", "postgres")
                .map(word -> Dialect.valueOf(word.toUpperCase(Locale.ROOT)))
                .orElseThrow();
    }

    /** A session for one statement. It has the connection only if it needs it, since that may have been dropped. */
    static Session open(SparkSession spark, Freshet freshet, Statement statement, String text) {
        ZoneId zone = ZoneId.of(spark.sessionState().conf().sessionLocalTimeZone(), ZoneId.SHORT_IDS);
        Session session = freshet.newSession(new SessionContext(
                dialect(spark),
                SparkNames.CATALOG,
                SparkNames.schema(spark),
                zone,
                Set.of(SparkNames.CATALOG),
                new HiddenNames(spark, new Words(text)),
                dialect(spark).isSpark() ? new SparkFunctions(spark) : null));
        session.useCursors(Attachment.of(spark).cursors(spark));
        List<String> names = new ArrayList<>(REPLAYED);
        if (statement instanceof Statement.ShowSetting show) {
            names.add(show.name());
        } else if (!(statement instanceof Statement.CreateTable)) {
            names.remove(CONNECTION);
        }
        for (String name : names) {
            if (spark.conf().contains(name)) {
                session.execute(new Statement.SetSetting(name, spark.conf().get(name)));
            }
        }
        return session;
    }

    /** Keeps a setting. Any but the dialect has been checked by a session. */
    static void keep(SparkSession spark, Statement.SetSetting setting) {
        String value = setting.value();
        if (value == null) {
            spark.conf().unset(setting.name());
            return;
        }
        if (setting.name().equals(DIALECT)) {
            dialectOf(value);
        }
        spark.conf().set(setting.name(), value);
    }
}
