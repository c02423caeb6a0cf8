people: [people.*]
science: [medicine.*, biology.*, chemistry.*, physics.*, astronomy.*]
places: [location.*, geography.*, travel.*]
society: [organization.*, business.*, education.*, government.*, law.*, military.*, religion.*]
other: rest
