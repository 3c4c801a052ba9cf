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

    /** CREATE SOURCE or CREATE TABLE. */
    sealed interface CreateRelation extends Create {
        /** The columns that are written out, which may be none. */
        Schema columns();

        /** The primary key as indexes into {@link #columns}. It is empty if the key has a column that is not there. */
        List<Integer> primaryKey();

        /** The primary key as written, or empty. It may name columns that are inferred or included. */
        List<String> keyNames();

        /** Whether the column list has a {@code *}. */
        boolean wildcard();

        List<Include> includes();

        @Nullable
        RowFormat format();
    }

    record CreateSource(
            Name name,
            boolean ifNotExists,
            Schema columns,
            List<Integer> primaryKey,
            Map<String, String> options,
            @Nullable RowFormat format,
            List<String> keyNames,
            boolean wildcard,
            List<Include> includes)
            implements CreateRelation {
        public CreateSource(
                Name name,
                boolean ifNotExists,
                Schema columns,
                List<Integer> primaryKey,
                Map<String, String> options,
                @Nullable RowFormat format) {
            this(
                    name,
                    ifNotExists,
                    columns,
                    primaryKey,
                    options,
                    format,
                    columns.select(primaryKey).names(),
                    false,
                    List.of());
        }
    }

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
            boolean icebergEngine,
            List<String> keyNames,
            boolean wildcard,
            List<Include> includes,
            @Nullable Upstream upstream)
            implements CreateRelation {
        public CreateTable(
                Name name,
                boolean ifNotExists,
                Schema columns,
                List<Integer> primaryKey,
                Map<String, String> options,
                @Nullable RowFormat format,
                boolean icebergEngine) {
            this(
                    name,
                    ifNotExists,
                    columns,
                    primaryKey,
                    options,
                    format,
                    icebergEngine,
                    columns.select(primaryKey).names(),
                    false,
                    List.of(),
                    null);
        }
    }

    /** CREATE MATERIALIZED VIEW. The query carries the column names, if any are given. */
    record CreateView(Name name, boolean orReplace, boolean ifNotExists, Map<String, String> options, Query query)
            implements Create {}

    /**
     * CREATE SINK. {@code FROM r} is given as {@code SELECT * FROM r}.
     *
     * @param into the table of INTO, whose column list the query carries as its column names
     */
    record CreateSink(
            Name name,
            boolean ifNotExists,
            Map<String, String> options,
            @Nullable RowFormat format,
            Query query,
            @Nullable Name into)
            implements Create {
        public CreateSink(
                Name name, boolean ifNotExists, Map<String, String> options, @Nullable RowFormat format, Query query) {
            this(name, ifNotExists, options, format, query, null);
        }
    }

    record CreateSubscription(Name name, boolean ifNotExists, Name relation, Map<String, String> options)
            implements Create {}

    record CreateConnection(Name name, boolean ifNotExists, Map<String, String> options) implements Create {}

    /** CREATE SECRET. */
    record CreateSecret(Name name, boolean ifNotExists, Map<String, String> options, String value) implements Create {}

    /** ALTER SECRET with a new value. */
    record AlterSecret(Name name, Map<String, String> options, String value) implements Statement {}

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

    /** Any ALTER but a renaming. */
    sealed interface Alter extends Statement {
        ObjectKind kind();

        Name name();
    }

    /** ALTER with SET, RESET or CONNECTOR WITH. */
    record AlterOptions(ObjectKind kind, Name name, Map<String, String> set, List<String> reset) implements Alter {}

    record AddColumn(ObjectKind kind, Name name, Field column, boolean ifNotExists) implements Alter {}

    record DropColumn(ObjectKind kind, Name name, String column, boolean ifExists) implements Alter {}

    record Pause(ObjectKind kind, Name name) implements Alter {}

    record Resume(ObjectKind kind, Name name, Recovery recovery) implements Alter {
        /** What to do about input that is gone. */
        public enum Recovery {
            NONE,
            SKIP_LOST,
            RESNAPSHOT
        }
    }

    /** DECLARE of a subscription cursor. The time, in milliseconds since 1970, counts only for {@link Start#TIME}. */
    record DeclareCursor(String cursor, Name subscription, Start start, long sinceMillis) implements Statement {
        /** With all present rows, with the next change, with the oldest change that is kept, or at a time. */
        public enum Start {
            FULL,
            NOW,
            BEGIN,
            TIME
        }
    }

    /** FETCH. ALL is the greatest count. */
    record Fetch(String cursor, long count, Map<String, String> options) implements Statement {}

    /** CLOSE. The cursor is absent for ALL. */
    record CloseCursor(@Nullable String cursor) implements Statement {}

    record ShowCursors() implements Statement {}

    /** SHOW SINK BACKPRESSURE. */
    record ShowBackpressure() implements Statement {}

    /** VACUUM, of everything if there is no name. */
    record Vacuum(@Nullable Name name, boolean full) implements Statement {}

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
