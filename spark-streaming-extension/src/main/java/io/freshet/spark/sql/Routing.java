package io.freshet.spark.sql;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Streams;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.runtime.definition.Definition;
import io.freshet.runtime.definition.TableDefinition;
import io.freshet.spark.bridge.Scala;
import io.freshet.spark.catalog.SparkNames;
import io.freshet.sql.statement.ObjectKind;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.UnresolvedRelation;
import org.apache.spark.sql.catalyst.parser.ParserInterface;
import org.apache.spark.sql.catalyst.plans.logical.Assignment;
import org.apache.spark.sql.catalyst.plans.logical.InsertIntoStatement;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/** Decides whether a statement is Freshet's. One that both could run is Freshet's only if it names something of Freshet's. */
final class Routing {
    private static final ImmutableList<String> KINDS =
            ImmutableList.of("source", "sink", "connection", "subscription", "secret", "materialized view");
    private static final ImmutableList<String> VERBS =
            ImmutableList.of("create", "create or replace", "drop", "alter", "show create", "explain create");
    private static final ImmutableList<String> OPENINGS = Streams.concat(
                    Stream.of("flush", "await", "refresh materialized view", "show sink backpressure", "show cursors"),
                    KINDS.stream().map(kind -> "show " + kind + "s"),
                    KINDS.stream().flatMap(kind -> VERBS.stream().map(verb -> verb + " " + kind)))
            .collect(ImmutableList.toImmutableList());
    private static final ImmutableList<String> ABOUT_A_NAME = ImmutableList.of(
            "drop table if exists",
            "drop table",
            "show create table",
            "show columns from",
            "show columns in",
            "describe",
            "desc");

    private final SparkSession spark;
    private final ParserInterface sparkParser;
    private final String text;
    private final Words words;

    Routing(SparkSession spark, ParserInterface sparkParser, String text) {
        this.spark = spark;
        this.sparkParser = sparkParser;
        this.text = text;
        words = new Words(text);
    }

    boolean isFreshets() {
        if (OPENINGS.stream().anyMatch(opening -> words.at(0, opening))) {
            return true;
        }
        if (words.at(0, "set") || words.at(0, "show")) {
            int name = words.skip(1, "session");
            if (SessionSettings.isFreshets(String.join(".", words.name(name)))) {
                return true;
            }
        }
        if (words.at(0, "create table")) {
            return createsTable(words.skip(2, "if not exists"));
        }
        if (words.at(0, "alter table")) {
            return altersDefinedTable(words.name(2));
        }
        if (words.at(0, "declare")) {
            return words.at(2, "subscription cursor");
        }
        if (words.at(0, "fetch") || words.at(0, "close") || words.at(0, "vacuum")) {
            return parsedBySpark().isEmpty();
        }
        if (words.at(0, "update")) {
            return movesKeys(words.name(1));
        }
        if (words.at(0, "insert into") && !words.at(2, "table")) {
            return streams(words.name(2));
        }
        if (Stream.of("insert", "with", "from").anyMatch(word -> words.at(0, word))
                && words.find(0, "insert into", 0) >= 0) {
            refuseOtherStreamingForms();
        }
        if (words.at(0, "drop table")
                && (words.find(2, "cascade", 0) > 2 || words.find(2, "restrict", 0) > 2)
                && parsedBySpark().isEmpty()) {
            return true;
        }
        return ABOUT_A_NAME.stream()
                .filter(opening -> words.at(0, opening))
                .findFirst()
                .filter(opening -> namesDefinition(words.skip(0, opening)))
                .isPresent();
    }

    private boolean namesDefinition(int index) {
        List<String> name = words.name(index);
        int end = words.skip(words.skip(index + 2 * name.size() - 1, "cascade"), "restrict");
        // Spark describes in its own way what is named through its catalog.
        boolean sparksWay = words.get(0).startsWith("desc")
                && SparkNames.inCatalog(spark, name).isPresent();
        return words.endsAt(end)
                && !sparksWay
                && SparkNames.definition(spark, name).isPresent();
    }

    /** Spark keeps the statements that only it can parse, such as SET TBLPROPERTIES. */
    private boolean altersDefinedTable(List<String> name) {
        return SparkNames.definition(spark, name).isPresent()
                && (parsedBySpark().isEmpty() || SparkStatements.parses(spark, text));
    }

    private boolean createsTable(int index) {
        List<String> name = words.name(index);
        int columns = index + 2 * name.size() - 1;
        if (words.at(columns, "with (") || words.at(columns, "from")) {
            return true;
        }
        if (!words.at(columns, "(")) {
            return false;
        }
        if ((words.find(columns, "from", 0) >= 0 || words.find(columns, "include", 0) >= 0)
                && parsedBySpark().isEmpty()
                && SparkStatements.parses(spark, text)) {
            return true;
        }
        boolean sparks = Stream.of("using", "tblproperties", "partitioned by", "stored", "location", "options", "as")
                .anyMatch(clause -> words.find(columns, clause, 0) >= 0);
        boolean inCatalog = SparkNames.inCatalog(spark, name).isPresent();
        if (sparks || (!inCatalog && SparkNames.namesCatalog(spark, name))) {
            return false;
        }
        if (words.find(columns, "primary key", 1) >= 0
                || words.find(columns, "with", 0) >= 0
                || words.find(columns, "engine", 0) >= 0) {
            return true;
        }
        return (inCatalog || parsedBySpark().isEmpty()) && SparkStatements.parses(spark, text);
    }

    /** Whether an UPDATE sets a column of a primary key. Spark would not notice if two rows then had one key. */
    private boolean movesKeys(List<String> target) {
        if (!(SparkNames.definition(spark, target).orElse(null) instanceof TableDefinition table)
                || table.key() == null) {
            return false;
        }
        List<String> key = table.columns().select(table.key()).names();
        return parsedBySpark().stream()
                .flatMap(plan -> Scala.findAll(plan, Assignment.class).stream())
                .map(assignment -> Scala.list(assignment.key().productElement(0), String.class))
                .anyMatch(parts -> key.stream().anyMatch(parts.get(parts.size() - 1)::equalsIgnoreCase));
    }

    /** Spark would run these once, where the user means a stream. */
    private void refuseOtherStreamingForms() {
        for (InsertIntoStatement insert : parsedBySpark()
                .map(plan -> Scala.findAll(plan, InsertIntoStatement.class))
                .orElse(List.of())) {
            if (!insert.overwrite()
                    && insert.table() instanceof UnresolvedRelation target
                    && streams(SparkNames.partsOf(target))) {
                throw new FreshetException(
                        ErrorCode.NOT_SUPPORTED,
                        "an INSERT that keeps streaming must start with INSERT INTO "
                                + String.join(".", SparkNames.partsOf(target)) + ", with any WITH after that");
            }
        }
    }

    /** Whether an INSERT keeps streaming: into a table of the Iceberg engine, from a view or a source. */
    private boolean streams(List<String> target) {
        boolean takesStreams = SparkNames.definition(spark, target)
                .filter(found -> found instanceof TableDefinition table && table.icebergEngine())
                .isPresent();
        return takesStreams
                && parsedBySpark()
                        .map(plan -> Scala.findAll(plan, UnresolvedRelation.class).stream()
                                .flatMap(
                                        relation -> SparkNames.definition(spark, SparkNames.partsOf(relation)).stream())
                                .anyMatch(input ->
                                        input.kind() != ObjectKind.TABLE || input instanceof Definition.Maintained))
                        .orElse(true);
    }

    private Optional<LogicalPlan> parsedBySpark() {
        try {
            return Optional.of(sparkParser.parsePlan(text));
        } catch (Exception refusal) {
            return Optional.empty();
        }
    }
}
