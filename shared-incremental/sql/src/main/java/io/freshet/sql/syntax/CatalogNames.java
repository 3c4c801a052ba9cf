package io.freshet.sql.syntax;

import io.freshet.engine.ErrorCode;
import java.util.Set;
import java.util.TreeSet;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;

/** The names that a host has for Freshet's catalog. A relation in any other is refused. */
public record CatalogNames(Set<String> names) {
    /** A relation's name without its catalog, if it gives one. */
    public SqlIdentifier strip(SqlIdentifier relation) {
        if (relation.names.size() > 3) {
            throw Errors.invalid(relation, "a relation is named as name, schema.name or catalog.schema.name");
        }
        if (relation.names.size() < 3) {
            return relation;
        }
        check(relation.names.get(0), String.join(".", relation.names), relation);
        return new SqlIdentifier(relation.names.subList(1, 3), relation.getParserPosition());
    }

    public boolean contains(String catalog) {
        return names.stream().anyMatch(catalog::equalsIgnoreCase);
    }

    public void check(String catalog, String relation, SqlNode place) {
        if (!contains(catalog)) {
            throw Errors.at(
                    place,
                    ErrorCode.NOT_SUPPORTED,
                    "relation \"%s\" is in catalog \"%s\"; Freshet follows only the relations of %s"
                            .formatted(relation, catalog, String.join(" and ", new TreeSet<>(names))));
        }
    }
}
