/** Cuts scripts into statements, and parses each with Calcite's grammar as extended in {@code src/main/codegen}. */
package io.freshet.sql.parser;
