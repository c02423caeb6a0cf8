# The paper does not publish its five silos; these are this project's.
directors: [directed_by]
writers: [written_by]
cast: [starred_actors]
tags: [has_tags]
metadata: [release_year, has_genre, in_language, has_imdb_rating, has_imdb_votes]
