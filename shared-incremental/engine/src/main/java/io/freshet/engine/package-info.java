/** What every part of Freshet shares: its errors and the JSON form of what it stores. */
package io.freshet.engine;
