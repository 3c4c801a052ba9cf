/** What the parser and the planner share about syntax trees: our operators, type names, limits and located errors. */
package io.freshet.sql.syntax;
