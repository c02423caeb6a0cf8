creators: [directed_by, written_by]
cast: [starred_actors, has_tags]
metadata: [release_year, has_genre, in_language, has_imdb_rating, has_imdb_votes]
