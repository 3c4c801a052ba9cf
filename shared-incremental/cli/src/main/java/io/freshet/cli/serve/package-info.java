/** {@code freshet serve}: its options, its listeners, and what they share. */
package io.freshet.cli.serve;
