package io.freshet.sql.statement;

import io.freshet.engine.type.Field;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import java.util.List;
import java.util.Map;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.jspecify.annotations.Nullable;

/**
 * One statement. The names of options and settings are dotted and in lower case unless quoted. Their values are text: a
 * string's content, a number as written, or a word in lower case.
 */
public sealed interface Statement {
    /** Any CREATE. */
    sealed interface Create extends Statement {
        Name name();

        boolean ifNotExists();

        /** The WITH clause, in the order written. */
        Map<String, String> options();
    }

    /** CREATE SOURCE. The primary key is empty if none is declared. */
    record CreateSource(
            Name name,
            boolean ifNotExists,
            Schema columns,
            List<Integer> primaryKey,
            Map<String, String> options,
            @Nullable RowFormat format)
            implements Create {}

    /**
     * CREATE TABLE.
     *
     * @param primaryKey empty if none is declared
     * @param icebergEngine whether it says {@code ENGINE = iceberg}
     */
    record CreateTable(
            Name name,
            boolean ifNotExists,
            Schema columns,
            List<Integer> primaryKey,
            Map<String, String> options,
            @Nullable RowFormat format,
            boolean icebergEngine)
            implements Create {}

    /** CREATE MATERIALIZED VIEW. The query carries the column names, if any are given. */
    record CreateView(Name name, boolean orReplace, boolean ifNotExists, Map<String, String> options, Query query)
            implements Create {}

    /** CREATE SINK. {@code FROM r} is given as {@code SELECT * FROM r}. */
    record CreateSink(
            Name name,
            boolean ifNotExists,
            Map<String, String> options,
            @Nullable RowFormat format,
            Query query) implements Create {}

    record CreateConnection(Name name, boolean ifNotExists, Map<String, String> options) implements Create {}

    /** CREATE VIEW, with the text of its query. */
    record CreatePlainView(Name name, boolean orReplace, boolean ifNotExists, Query query, String text)
            implements Create {
        @Override
        public Map<String, String> options() {
            return Map.of();
        }
    }

    /** CREATE FUNCTION. A parameter without a name has an empty one. */
    record CreateFunction(
            Name name, boolean orReplace, boolean ifNotExists, List<Field> parameters, Type result, String body)
            implements Create {
        @Override
        public Map<String, String> options() {
            return Map.of();
        }
    }

    record CreateSchema(String name, boolean ifNotExists) implements Statement {}

    record DropSchema(String name, boolean ifExists, boolean cascade) implements Statement {}

    record ShowSchemas() implements Statement {}

    /** An INSERT, UPDATE or DELETE with RETURNING, whose query selects from its table. */
    record Returning(Statement change, Query query) implements Statement {}

    record Rename(ObjectKind kind, Name name, Name newName) implements Statement {
        public Rename(Name view, Name newName) {
            this(ObjectKind.MATERIALIZED_VIEW, view, newName);
        }
    }

    /** REFRESH MATERIALIZED VIEW. */
    record Refresh(Name name) implements Statement {}

    record Drop(ObjectKind kind, Name name, boolean ifExists, boolean cascade) implements Statement {}

    /** SET. The value is absent for DEFAULT. */
    record SetSetting(String name, @Nullable String value) implements Statement {}

    /** INSERT. The column list, which is empty if none is written, is for the query planner alone. */
    record Insert(Name table, SqlNodeList columnList, Query query) implements Statement {}

    /** UPDATE. Its syntax is for the query planner alone. */
    record Update(Name table, SqlNode syntax) implements Statement {}

    /** DELETE. Its syntax is for the query planner alone. */
    record Delete(Name table, SqlNode syntax) implements Statement {}

    /** SELECT, VALUES or WITH. */
    record Select(Query query) implements Statement {}

    record Flush() implements Statement {}

    /** SHOW TABLES and its like. */
    record ShowObjects(ObjectKind kind) implements Statement {}

    /** SHOW COLUMNS FROM. */
    record ShowColumns(Name name) implements Statement {}

    record ShowCreate(ObjectKind kind, Name name) implements Statement {}

    record ShowSetting(String name) implements Statement {}

    record Describe(Name name) implements Statement {}

    /** EXPLAIN of a {@link Select}, a {@link CreateView} or a {@link CreateSink}. */
    record Explain(Statement statement) implements Statement {}
}
